//! `penalties`: the repeat, frequency and presence penalties of llama.cpp.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::history::Cursor;
use crate::kernel::{Entries, rank, saturate};

arguments! {
    struct Penalties {
        last_n: u32,
        repeat: f32,
        frequency: f32,
        presence: f32,
        /// That of the scores.
        scale: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Penalties { last_n, repeat, frequency, presence } = *stage else { return Ok(()) };
    let scale = pass.candidates.scale();
    pass.candidates.record(Penalties { last_n, repeat, frequency, presence, scale }.op());
    Ok(())
}

impl Operation for Penalties {
    fn apply(&self, Context { history, .. }: &Context<'_>, entries: &mut Entries<'_>) {
        let Self { last_n, repeat, frequency, presence, scale } = *self;
        let subtracts = rank(frequency) != rank(0.0) || rank(presence) != rank(0.0);
        let mut cursor = Cursor::default();
        while let Some((score, ages)) = history.next_seen(entries, &mut cursor, last_n as usize) {
            let count = ages.count();
            if count == 0 {
                continue;
            }
            edit_finite(score, |score| {
                if rank(score) <= rank(0.0) { score * repeat } else { score / repeat }
            });
            if subtracts {
                edit_finite(score, |score| {
                    score - saturate((count as f32 * frequency + presence) / scale)
                });
            }
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        let rewards = rank(self.repeat) < rank(1.0)
            || rank(self.frequency).min(rank(self.presence)) < rank(0.0);
        if rewards { context.history.next_token(from) } else { None }
    }
}
