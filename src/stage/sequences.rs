//! `sequence_bias` and `banned_sequences`: edits of the token that would complete a sequence.

use super::{List, Outcome, Pass, Stage, bias};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, rank};
use crate::lists::Sequences;

arguments! {
    struct Complete {
        is_bias: bool,
        /// That of the scores.
        scale: f32,
    }
}

pub fn run_bias(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    run(pass, true)
}

pub fn run_bans(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    run(pass, false)
}

fn run(pass: &mut Pass<'_>, is_bias: bool) -> Outcome {
    let op = Complete { is_bias, scale: pass.candidates.scale() };
    for (earlier, ..) in op.entries(pass.list(op.list())?) {
        pass.look_back(earlier.len())?;
    }
    // At most steps no sequence is about to be completed.
    if op.due(pass.candidates.context()).next().is_some() {
        pass.candidates.record(op.op());
    }
    Ok(())
}

impl Complete {
    fn list(&self) -> List {
        if self.is_bias { List::SequenceBias } else { List::BannedSequences }
    }

    /// Each entry's earlier tokens, its last one and its value.
    fn entries<'a>(&self, words: &'a [u32]) -> impl Iterator<Item = (&'a [u32], u32, f32)> + Clone {
        Sequences(words).filter_map(|entry| match (entry, self.is_bias) {
            ([earlier @ .., last, bits], true) => Some((earlier, *last, f32::from_bits(*bits))),
            ([earlier @ .., last], false) => Some((earlier, *last, f32::NEG_INFINITY)),
            _ => None,
        })
    }

    /// The entries whose earlier tokens the history ends with, with just the number of those.
    fn due(&self, context: &Context<'_>) -> impl Iterator<Item = (usize, u32, f32)> + Clone {
        let entries = self.entries(context.lists.body(self.list().code()));
        let due = entries.filter(|(earlier, ..)| context.history.ends_with(earlier));
        due.map(|(earlier, last, value)| (earlier.len(), last, value))
    }
}

impl Operation for Complete {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let mut due = self.due(context);
        while let Some((len, token, value)) = due.next() {
            let is_replaced = || due.clone().any(|later| (later.0, later.1) == (len, token));
            if let Some(score) = entries.score_mut(token)
                && !(self.is_bias && is_replaced())
            {
                bias::add(score, value, self.scale);
            }
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        let raised = self.due(context).filter(|&(_, _, value)| rank(value) > rank(0.0));
        raised.map(|(_, token, _)| token).filter(|&token| token >= from).min()
    }
}
