//! Operations on the tokens of a sampler's list, which several stages share.

use super::{List, Pass, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, rank};

impl Pass<'_> {
    /// Bans the tokens that would complete `n` tokens in a row of the list. At 1 that is all of them.
    pub(super) fn ban_ngrams(&mut self, list: List, n: u32) {
        self.candidates.record(BanNgrams { list: list.code().into(), n }.op());
    }

    /// Multiplies the listed tokens' logits by one factor if they are positive, and else by the other.
    pub(super) fn stretch(&mut self, list: List, positive: f32, negative: f32) {
        self.candidates.record(Stretch { list: list.code().into(), positive, negative }.op());
    }
}

arguments! {
    struct BanNgrams {
        list: u32,
        n: u32,
    }
}

impl Operation for BanNgrams {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let mut rest = context.lists.body(self.list as u8);
        while let Some([earlier @ .., token]) = rest.get(..self.n as usize) {
            if context.history.ends_with(earlier)
                && let Some(score) = entries.score_mut(*token)
            {
                *score = f32::NEG_INFINITY;
            }
            rest.split_off_first();
        }
    }
}

arguments! {
    struct Stretch {
        list: u32,
        positive: f32,
        negative: f32,
    }
}

impl Operation for Stretch {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let tokens = context.lists.body(self.list as u8);
        for (at, token) in tokens.iter().enumerate() {
            if let Some(score) = entries.score_mut(*token)
                && !tokens.get(..at).is_some_and(|earlier| earlier.contains(token))
            {
                let factor = if rank(*score) > rank(0.0) { self.positive } else { self.negative };
                edit_finite(score, |score| score * factor);
            }
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        let raises = rank(self.positive) > rank(1.0) || rank(self.negative) < rank(1.0);
        let tokens = if raises { context.lists.body(self.list as u8) } else { &[] };
        tokens.iter().copied().filter(|&token| token >= from).min()
    }
}
