//! The compiler's storage: nodes from the front, and the rules by name from the back.

use super::error::{Cause, Fault};
use super::scanner::{Scanner, is_name_byte};
use crate::grammar::node::{self, Node, RETURN, RawNode};

/// A rule takes two slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Rule {
    /// Where the name is defined or, failing that, first used.
    pub name_at: usize,
    pub body: Option<u16>,
    /// The rules form a tree that branches on the bits of each name's hash. 0 is no child.
    children: [u16; 2],
}

pub(super) struct Output<'s> {
    slots: &'s mut [RawNode],
    text: &'s [u8],
    node_count: usize,
    rule_count: u16,
}

impl<'s> Output<'s> {
    pub fn new(slots: &'s mut [RawNode], text: &'s [u8]) -> Self {
        Self { slots, text, node_count: 0, rule_count: 0 }
    }

    pub fn nodes(&self) -> &[RawNode] {
        self.slots.get(..self.node_count).unwrap_or_default()
    }

    /// The nodes, and the free slots after them.
    pub fn split(&mut self) -> (&mut [RawNode], &mut [RawNode]) {
        let end = self.rules_start();
        let front = self.slots.get_mut(..end).unwrap_or_default();
        front.split_at_mut_checked(self.node_count).unwrap_or_default()
    }

    pub fn push(&mut self, node: Node) -> Result<u16, Cause> {
        let index = self.node_count as u16;
        if index == RETURN {
            return Err(Cause::TooLarge);
        }
        *self.split().1.first_mut().ok_or(Cause::StorageFull)? = node.encode();
        self.node_count += 1;
        Ok(index)
    }

    pub fn replace(&mut self, index: u16, node: Node) {
        if let Some(raw) = self.slots.get_mut(usize::from(index)) {
            *raw = node.encode();
        }
    }

    pub fn set_next(&mut self, index: u16, next: u16) {
        if let Some(raw) = self.slots.get_mut(usize::from(index)) {
            node::set_next(raw, next);
        }
    }

    pub fn truncate(&mut self, node_count: usize) {
        self.node_count = node_count;
    }

    /// The number of the rule `name`, which is added if this mention at `name_at` is its first.
    #[expect(clippy::indexing_slicing, reason = "a side is 0 or 1")]
    pub fn mention(&mut self, name: &[u8], name_at: usize) -> Result<u16, Cause> {
        let (parent, side) = match self.search(name) {
            Ok(number) => return Ok(number),
            Err(vacancy) => vacancy,
        };
        let number = self.rule_count;
        if number == RETURN {
            return Err(Cause::TooLarge);
        }
        if self.split().1.len() < 2 {
            return Err(Cause::StorageFull);
        }
        self.rule_count += 1;
        self.set_rule(number, Rule { name_at, ..Rule::default() });
        let mut above = self.rule(parent);
        above.children[side & 1] = number;
        self.set_rule(parent, above);
        Ok(number)
    }

    pub fn define(&mut self, number: u16, name_at: usize, body: u16) {
        self.set_rule(number, Rule { name_at, body: Some(body), ..self.rule(number) });
    }

    /// Points each call, which so far holds a rule's number, at its body. Returns the root's body.
    pub fn link(&mut self, root: &[u8]) -> Result<u16, Fault> {
        let root = self.search(root).ok().and_then(|number| self.rule(number).body);
        let root = root.ok_or(Fault(Cause::NoRoot, 0))?;
        if let Some(rule) = self.rules().find(|rule| rule.body.is_none()) {
            return Err(Fault(Cause::UndefinedRule, rule.name_at));
        }
        for index in 0..self.node_count as u16 {
            if let Node::Call { body: number, next } = Node::at(self.nodes(), index) {
                let body = self.rule(number).body.unwrap_or(RETURN);
                self.replace(index, Node::Call { body, next });
            }
        }
        Ok(root)
    }

    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        (0..self.rule_count).map(|number| self.rule(number))
    }

    pub fn rule_count(&self) -> u16 {
        self.rule_count
    }

    pub fn rule(&self, number: u16) -> Rule {
        let slots = self.slots.get(self.rule_at(number)..).and_then(<[_]>::first_chunk);
        let Some(&[[n0, n1, n2, n3, b0, b1, defined, _], [l0, l1, r0, r1, ..]]) = slots else {
            return Rule::default();
        };
        Rule {
            name_at: u32::from_le_bytes([n0, n1, n2, n3]) as usize,
            body: (defined != 0).then_some(u16::from_le_bytes([b0, b1])),
            children: [u16::from_le_bytes([l0, l1]), u16::from_le_bytes([r0, r1])],
        }
    }

    fn set_rule(&mut self, number: u16, rule: Rule) {
        let [n0, n1, n2, n3] = (rule.name_at as u32).to_le_bytes();
        let [b0, b1] = rule.body.unwrap_or(0).to_le_bytes();
        let [[l0, l1], [r0, r1]] = [rule.children[0].to_le_bytes(), rule.children[1].to_le_bytes()];
        let at = self.rule_at(number);
        if let Some([first, second, ..]) = self.slots.get_mut(at..) {
            *first = [n0, n1, n2, n3, b0, b1, rule.body.is_some().into(), 0];
            *second = [l0, l1, r0, r1, 0, 0, 0, 0];
        }
    }

    /// The rule's number, or else the rule and side that it would hang from.
    #[expect(clippy::indexing_slicing, reason = "a side is 0 or 1")]
    fn search(&self, name: &[u8]) -> Result<u16, (u16, usize)> {
        if self.rule_count == 0 {
            return Err((0, 0));
        }
        let fnv = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mut hash = name.iter().fold(0x811C_9DC5, fnv);
        let mut number = 0;
        loop {
            let rule = self.rule(number);
            let mut scanner = Scanner::new(self.text, rule.name_at);
            if scanner.looks_at(name) && scanner.take_while(is_name_byte).len() == name.len() {
                return Ok(number);
            }
            hash = hash.rotate_left(1);
            let side = (hash & 1) as usize;
            match rule.children[side] {
                0 => return Err((number, side)),
                child => number = child,
            }
        }
    }

    fn rule_at(&self, number: u16) -> usize {
        self.slots.len().wrapping_sub(2 * (usize::from(number) + 1))
    }

    fn rules_start(&self) -> usize {
        self.slots.len().saturating_sub(2 * usize::from(self.rule_count))
    }
}
