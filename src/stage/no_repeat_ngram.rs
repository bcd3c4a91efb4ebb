//! `no_repeat_ngram`, as in transformers: bans the tokens that would complete a repeated n-gram.

use super::{Outcome, Pass, Stage};
use crate::candidates::{Context, Operation, arguments};
use crate::history::Cursor;
use crate::kernel::Entries;

arguments! {
    struct NoRepeat {
        n: u32,
        last_n: u32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::NoRepeatNgram { n, last_n } = *stage else { return Ok(()) };
    pass.candidates.find_repeats(last_n as usize);
    pass.candidates.record(NoRepeat { n, last_n }.op());
    Ok(())
}

impl Operation for NoRepeat {
    fn apply(&self, Context { history, .. }: &Context<'_>, entries: &mut Entries<'_>) {
        let (window, mut cursor) = (self.last_n as usize, Cursor::default());
        while let Some((score, mut ages)) = history.next_seen(entries, &mut cursor, window) {
            if ages.any(|age| history.repeat_before(age, window) + 1 >= self.n as usize) {
                *score = f32::NEG_INFINITY;
            }
        }
    }
}
