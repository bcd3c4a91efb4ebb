//! A grammar as a graph of shared expressions, which may still have dead ends.

mod lower;
mod tidy;

use alloc::string::String;
use alloc::vec::Vec;

use picosampler::grammar::Grammar;

use crate::budget::Budget;
use crate::collections::Set;
use crate::error::Outcome;
use crate::text::chars::Chars;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr(u32);

impl Expr {
    pub const NEVER: Self = Self(0);
    pub const EMPTY: Self = Self(1);

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Operator {
    Text(String),
    Class(Chars),
    /// The text, or a special token of that name.
    Tag(String),
    /// Any text up to the trigger, and then the operand.
    FreeText {
        trigger: String,
        may_end: bool,
    },
    Sequence,
    Choice,
    Repeat(u32, Option<u32>),
    /// A byte from one of the ranges, and then the operand in the same place.
    Bytes(Vec<[u8; 2]>),
    /// What the operand, a `Bytes`, matches, unless that is one of these keys and a closing quote.
    OtherKey(Vec<String>),
    /// Stands for this entry of `definitions`.
    Forward(usize),
}

pub struct Graph {
    nodes: Set<(Operator, Vec<Expr>)>,
    definitions: Vec<Expr>,
}

impl Graph {
    pub fn new() -> Self {
        let nodes = [Operator::Choice, Operator::Sequence].map(|it| (it, Vec::new()));
        Self { nodes: nodes.into_iter().collect(), definitions: Vec::new() }
    }

    /// The table of `root`, and whether any text matches it.
    pub fn table(&self, root: Expr, budget: &Budget) -> Outcome<(Vec<u8>, bool)> {
        let (tidy, root) = self.tidy(root, budget)?;
        Ok((tidy.lower(root)?, root != Expr::NEVER))
    }

    fn add(&mut self, operator: Operator, operands: Vec<Expr>) -> Expr {
        Expr(self.nodes.insert_full((operator, operands)).0 as u32)
    }

    fn operands(&self, expr: Expr) -> &[Expr] {
        match &self.nodes[expr.index()] {
            (Operator::Forward(index), _) => core::slice::from_ref(&self.definitions[*index]),
            (_, operands) => operands,
        }
    }

    pub fn text(&mut self, text: &str) -> Expr {
        if text.is_empty() {
            Expr::EMPTY
        } else {
            self.add(Operator::Text(text.into()), Vec::new())
        }
    }

    pub fn class(&mut self, chars: &Chars) -> Expr {
        let chars = chars.minus(&Chars::range(0xD800, 0xDFFF));
        match chars.only_member() {
            Some(only) => self.text(only.encode_utf8(&mut [0; 4])),
            None if chars.is_empty() => Expr::NEVER,
            None => self.add(Operator::Class(chars), Vec::new()),
        }
    }

    pub fn tag(&mut self, tag: &str) -> Expr {
        if tag.is_empty() { Expr::EMPTY } else { self.add(Operator::Tag(tag.into()), Vec::new()) }
    }

    /// If the text `may_end`, it also matches without the trigger.
    pub fn free_text(&mut self, trigger: &str, next: Expr, may_end: bool) -> Expr {
        self.add(Operator::FreeText { trigger: trigger.into(), may_end }, [next].into())
    }

    pub fn sequence(&mut self, parts: &[Expr]) -> Expr {
        let parts: Vec<_> = parts.iter().copied().filter(|&it| it != Expr::EMPTY).collect();
        match parts[..] {
            [only] => only,
            _ if parts.contains(&Expr::NEVER) => Expr::NEVER,
            _ => self.add(Operator::Sequence, parts),
        }
    }

    /// The text, and then `next`.
    pub fn after(&mut self, text: &str, next: Expr) -> Expr {
        let text = self.text(text);
        self.sequence(&[text, next])
    }

    pub fn choice(&mut self, options: &[Expr]) -> Expr {
        let mut options: Vec<_> =
            options.iter().map(|it| it.0).filter(|&it| it != Expr::NEVER.0).collect();
        options.sort_unstable();
        options.dedup();
        match options[..] {
            [only] => Expr(only),
            _ => self.add(Operator::Choice, options.into_iter().map(Expr).collect()),
        }
    }

    pub fn optional(&mut self, body: Expr) -> Expr {
        self.choice(&[body, Expr::EMPTY])
    }

    pub fn repeat(&mut self, body: Expr, min: u32, max: Option<u32>) -> Expr {
        const BLOCK: u32 = Grammar::MAX_COUNT as u32;
        match (min, max) {
            (_, Some(max)) if max < min => Expr::NEVER,
            (_, Some(0)) => Expr::EMPTY,
            (0, _) if body == Expr::NEVER => Expr::EMPTY,
            _ if body == Expr::NEVER || (min, max) == (1, Some(1)) => body,
            (..=BLOCK, _) => self.add(Operator::Repeat(min, max), [body].into()),
            _ => {
                let (block, blocks) = (self.repeat(body, BLOCK, Some(BLOCK)), min / BLOCK);
                let rest = self.repeat(body, min % BLOCK, max.map(|max| max - blocks * BLOCK));
                let blocks = self.repeat(block, blocks, Some(blocks));
                self.sequence(&[blocks, rest])
            }
        }
    }

    /// One byte from a range, and then that range's expression. The ranges do not overlap.
    pub fn bytes(&mut self, edges: &[([u8; 2], Expr)]) -> Expr {
        let (mut ranges, mut targets) = (Vec::new(), Vec::new());
        for &(range, target) in edges.iter().filter(|edge| edge.1 != Expr::NEVER) {
            let place = ranges.partition_point(|&other| other < range);
            ranges.insert(place, range);
            targets.insert(place, target);
        }
        if ranges.is_empty() { Expr::NEVER } else { self.add(Operator::Bytes(ranges), targets) }
    }

    /// `keys` ascend, and are printable ASCII that needs no escape.
    pub fn other_key(&mut self, keys: &[&str], any_key: Expr) -> Expr {
        self.add(Operator::OtherKey(keys.iter().map(|&key| key.into()).collect()), [any_key].into())
    }

    /// An expression that matches nothing until it is defined.
    pub fn forward(&mut self) -> Expr {
        self.definitions.push(Expr::NEVER);
        self.add(Operator::Forward(self.definitions.len() - 1), Vec::new())
    }

    pub fn define(&mut self, forward: Expr, body: Expr) {
        if let Operator::Forward(index) = self.nodes[forward.index()].0 {
            self.definitions[index] = body;
        }
    }

    /// All that `root` reaches. Each comes after its operands, but for those that close a cycle.
    fn postorder(&self, root: Expr) -> Vec<Expr> {
        let mut is_seen = alloc::vec![false; self.nodes.len()];
        let (mut path, mut order) = (alloc::vec![(root, self.operands(root).iter())], Vec::new());
        is_seen[root.index()] = true;
        while let Some((expr, operands)) = path.last_mut() {
            if let Some(&next) = operands.find(|it| !is_seen[it.index()]) {
                is_seen[next.index()] = true;
                path.push((next, self.operands(next).iter()));
            } else {
                order.push(*expr);
                path.pop();
            }
        }
        order
    }
}
