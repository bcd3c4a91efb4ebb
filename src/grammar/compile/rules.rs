//! A text's rules by name, kept at the end of the compiler's storage.

use super::error::{Cause, Fault};
use super::output::Output;
use super::recursion;
use super::scanner::{Scanner, is_name_byte};
use crate::grammar::node::{Node, RETURN};
use crate::table;

const ENTRY_SIZE: usize = 10;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Where the name is defined or, failing that, first used.
    name_at: usize,
    body: Option<u16>,
    /// The entries form a tree that branches on the bits of each name's hash. 0 is no child.
    children: [u16; 2],
}

pub(super) struct Rules<'t> {
    text: &'t [u8],
    /// The bytes at the end of the storage that come before the first entry.
    skipped: usize,
    count: u16,
}

impl<'t> Rules<'t> {
    pub fn new(text: &'t [u8], output: &Output<'_>) -> Self {
        Self { text, skipped: output.reserved(), count: 0 }
    }

    /// The number of the rule `name`, which is added if this mention at `name_at` is its first.
    #[expect(clippy::indexing_slicing, reason = "a side is 0 or 1")]
    pub fn mention(
        &mut self,
        output: &mut Output<'_>,
        name: &[u8],
        name_at: usize,
    ) -> Result<u16, Cause> {
        let (parent, side) = match self.search(output, name) {
            Ok(number) => return Ok(number),
            Err(vacancy) => vacancy,
        };
        let number = self.count;
        if number == RETURN {
            return Err(Cause::TooLarge);
        }
        output.reserve(ENTRY_SIZE)?;
        self.count += 1;
        self.set(output, number, Entry { name_at, ..Entry::default() });
        let mut above = self.get(output, parent);
        above.children[side & 1] = number;
        self.set(output, parent, above);
        Ok(number)
    }

    pub fn define(&self, output: &mut Output<'_>, number: u16, name_at: usize, body: u16) {
        let entry = Entry { name_at, body: Some(body), ..self.get(output, number) };
        self.set(output, number, entry);
    }

    /// Points each call, which so far holds a rule's number, at its body. Returns the root's body.
    pub fn link(&self, output: &mut Output<'_>, root: &[u8]) -> Result<u16, Fault> {
        let root = self.search(output, root).ok().and_then(|number| self.get(output, number).body);
        let root = root.ok_or(Fault(Cause::NoRoot, 0))?;
        if let Some(name_at) = self.name_of(output, None) {
            return Err(Fault(Cause::UndefinedRule, name_at));
        }
        for index in 0..output.nodes().len() as u16 {
            if let Node::Call { body: number, next } = output.node(index) {
                output.replace(index, Node::Call { body: self.body(output, number), next });
            }
        }
        Ok(root)
    }

    pub fn check_recursion(&self, output: &mut Output<'_>) -> Result<(), Fault> {
        recursion::prepare(output).map_err(|cause| Fault(cause, 0))?;
        // Rules go first, so that a cycle is met at the start of a rule that can be named.
        let rules = usize::from(self.count);
        for turn in 0..rules + output.nodes().len() {
            let start = match turn.checked_sub(rules) {
                None => self.body(output, turn as u16),
                Some(node) => node as u16,
            };
            if let Err(repeated) = recursion::check(output, start) {
                let name_at = self.name_of(output, Some(repeated));
                return Err(Fault(Cause::LeftRecursion, name_at.unwrap_or(0)));
            }
        }
        Ok(())
    }

    pub fn count(&self) -> u16 {
        self.count
    }

    pub fn body(&self, output: &Output<'_>, number: u16) -> u16 {
        self.get(output, number).body.unwrap_or(RETURN)
    }

    /// Where the name of the first rule with this body stands.
    fn name_of(&self, output: &Output<'_>, body: Option<u16>) -> Option<usize> {
        let mut entries = (0..self.count).map(|number| self.get(output, number));
        Some(entries.find(|entry| entry.body == body)?.name_at)
    }

    fn distance(&self, number: u16) -> usize {
        self.skipped + ENTRY_SIZE * (usize::from(number) + 1)
    }

    fn get(&self, output: &Output<'_>, number: u16) -> Entry {
        let &[n0, n1, n2, is_defined, b0, b1, l0, l1, r0, r1, ..] =
            output.last(self.distance(number))
        else {
            return Entry::default();
        };
        Entry {
            name_at: u32::from_le_bytes([n0, n1, n2, 0]) as usize,
            body: (is_defined != 0).then_some(u16::from_le_bytes([b0, b1])),
            children: [u16::from_le_bytes([l0, l1]), u16::from_le_bytes([r0, r1])],
        }
    }

    fn set(&self, output: &mut Output<'_>, number: u16, entry: Entry) {
        let [n0, n1, n2, _] = (entry.name_at as u32).to_le_bytes();
        let [b0, b1] = entry.body.unwrap_or(0).to_le_bytes();
        let [[l0, l1], [r0, r1]] = entry.children.map(u16::to_le_bytes);
        let bytes = [n0, n1, n2, entry.body.is_some().into(), b0, b1, l0, l1, r0, r1];
        table::write::<ENTRY_SIZE>(output.last_mut(self.distance(number)), 0, bytes);
    }

    /// The rule's number, or else the rule and side that it would hang from.
    #[expect(clippy::indexing_slicing, reason = "a side is 0 or 1")]
    fn search(&self, output: &Output<'_>, name: &[u8]) -> Result<u16, (u16, usize)> {
        if self.count == 0 {
            return Err((0, 0));
        }
        let fnv = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let mut hash = name.iter().fold(0x811C_9DC5, fnv);
        let mut number = 0;
        loop {
            let entry = self.get(output, number);
            let mut scanner = Scanner::new(self.text, entry.name_at);
            if scanner.looks_at(name) && scanner.take_while(is_name_byte).len() == name.len() {
                return Ok(number);
            }
            hash = hash.rotate_left(1);
            let side = (hash & 1) as usize;
            match entry.children[side] {
                0 => return Err((number, side)),
                child => number = child,
            }
        }
    }
}
