//! `logit_bias`: lists of tokens and values, read where they lie.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Candidates, Context, Op, Operation, arguments};
use crate::error::Problem;
use crate::kernel::{Entries, is_live, rank, saturate};
use crate::lists::check_bias_entry;
use crate::{FOR_C, MAX_UNSORTED};

/// The name of the call's list. The sampler's nth is named n.
pub const LENT: u32 = 0x200;

arguments! {
    struct Bias {
        /// The name of the list.
        list: u32,
        is_sorted: bool,
        raises: bool,
        /// That of the scores.
        scale: f32,
    }
}

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    apply_lists(pass)
}

/// The sampler's list for this stage, and with the first one, the call's.
pub fn apply_lists(pass: &mut Pass<'_>) -> Outcome {
    record(pass, pass.nth.into())?;
    if pass.nth == 0 { record(pass, LENT) } else { Ok(()) }
}

/// Checks the list and records it, unless it is empty.
fn record(pass: &mut Pass<'_>, name: u32) -> Outcome {
    if let Some(op) = check(&pass.candidates, name)? {
        pass.candidates.record(op);
    }
    Ok(())
}

/// The list's operation, if the list suits the vocabulary and is not empty.
pub fn check(candidates: &Candidates<'_>, name: u32) -> Result<Option<Op>, Problem> {
    let list = List::named(name, candidates.context());
    let (mut len, mut previous, mut is_sorted, mut raises) = (0, 0, true, false);
    while let Some((token, value)) = list.get(len) {
        check_bias_entry(token, value, candidates.vocabulary())?;
        is_sorted &= previous <= token;
        raises |= rank(value) > rank(0.0);
        (len, previous) = (len + 1, token);
    }
    if !is_sorted && len > MAX_UNSORTED {
        return Err(Problem::Unsorted { len });
    }
    Ok((len > 0).then(|| Bias { list: name, is_sorted, raises, scale: candidates.scale() }.op()))
}

/// Adds `value` to the logit of a score that has this scale.
#[inline]
pub(super) fn add(score: &mut f32, value: f32, scale: f32) {
    if value.is_finite() {
        edit_finite(score, |score| score + saturate(value / scale));
    } else if is_live(*score) {
        *score = value;
    }
}

impl Operation for Bias {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let (Some(&first), Some(&last)) = (entries.ids.first(), entries.ids.last()) else { return };
        for (token, value) in self.listed_between(context, first, last) {
            entries.score_mut(token).into_iter().for_each(|score| add(score, value, self.scale));
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        if !self.raises {
            return None;
        }
        let mut tokens = self.listed_between(context, from, u32::MAX).map(|(token, _)| token);
        if self.is_sorted { tokens.next() } else { tokens.min() }
    }
}

impl Bias {
    fn listed_between<'a>(
        &self,
        context: &Context<'a>,
        first: u32,
        last: u32,
    ) -> impl Iterator<Item = (u32, f32)> + use<'a> {
        let (list, is_sorted) = (List::named(self.list, context), self.is_sorted);
        let start = if is_sorted { list.first_from(first) } else { 0 };
        (start..usize::MAX)
            .map_while(move |at| list.get(at).filter(|&(token, _)| token <= last || !is_sorted))
            .filter(move |(token, _)| (first..=last).contains(token))
    }
}

#[derive(Clone, Copy)]
enum List<'a> {
    Lent(&'a [(u32, f32)]),
    Owned(&'a [[u32; 2]]),
}

impl<'a> List<'a> {
    fn named(name: u32, context: &Context<'a>) -> Self {
        match name {
            LENT if FOR_C => Self::Owned(&[]),
            LENT => Self::Lent(context.lent.bias),
            nth => Self::Owned(context.lists.bias(nth as u8)),
        }
    }

    fn get(self, at: usize) -> Option<(u32, f32)> {
        match self {
            Self::Lent(entries) => entries.get(at).copied(),
            Self::Owned(entries) => {
                entries.get(at).map(|&[token, bits]| (token, f32::from_bits(bits)))
            }
        }
    }

    /// In a sorted list, the place of the first entry for `token` or a later one.
    fn first_from(self, token: u32) -> usize {
        match self {
            Self::Lent(entries) => entries.partition_point(|entry| entry.0 < token),
            Self::Owned(entries) => entries.partition_point(|entry| entry[0] < token),
        }
    }
}
