//! Operations: what a stage leaves behind, to be replayed on every later scan.

use super::Lent;
use crate::history::History;
use crate::kernel::{Entries, Kernel, Key};
use crate::lists::Lists;

/// What operations may read.
pub(crate) struct Context<'a> {
    pub kernel: Kernel,
    pub history: History<'a>,
    pub lists: Lists<'a>,
    pub lent: &'a Lent<'a>,
}

/// A rule and its arguments. The stage that owns the rule says what they mean.
#[derive(Clone, Copy)]
pub(crate) struct Op {
    pub rule: &'static Rule,
    pub values: [f32; 4],
    pub index: u32,
}

/// How one kind of operation is replayed. Only its stage names it, so firmware links only the
/// rules of its chain.
pub(crate) struct Rule {
    /// Edits scores, or removes candidates. It never revives one that is marked as removed.
    pub apply: fn(&Op, &Context<'_>, &mut Entries<'_>),
    /// A score below which a token cannot come out of `apply` at the given floor, unless
    /// `next_raised` names it.
    pub floor_before: fn(&Op, f32) -> f32,
    /// The first token at or after the given one whose score `apply` may raise.
    pub next_raised: Option<NextRaised>,
    /// Whether most scores change, so that the raw logits no longer hint at a floor.
    pub rewrites_all: bool,
}

pub(crate) type NextRaised = fn(&Op, &Context<'_>, u32) -> Option<u32>;

impl Rule {
    /// A rule that only lowers or removes.
    pub const fn lowering(apply: fn(&Op, &Context<'_>, &mut Entries<'_>)) -> Self {
        Self { apply, floor_before: |_, floor| floor, next_raised: None, rewrites_all: false }
    }

    /// A rule that can give any token any score.
    pub const fn rewriting(apply: fn(&Op, &Context<'_>, &mut Entries<'_>)) -> Self {
        Self { apply, floor_before: |_, _| f32::MIN, next_raised: None, rewrites_all: true }
    }

    pub const fn op(&'static self, values: [f32; 4], index: u32) -> Op {
        Op { rule: self, values, index }
    }

    /// An operation whose first value and index are a key, for [`Op::key`].
    pub const fn op_with_key(&'static self, key: Key, [b, c, d]: [f32; 3]) -> Op {
        self.op([key.score(), b, c, d], key.id())
    }
}

impl Op {
    pub const fn key(&self) -> Key {
        Key::new(self.values[0], self.index)
    }
}
