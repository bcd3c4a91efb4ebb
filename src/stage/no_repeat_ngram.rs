//! `no_repeat_ngram`, as in transformers: bans the tokens that would complete a repeated n-gram.

use super::{Outcome, Pass, Stage};
use crate::candidates::Rule;
use crate::history::Cursor;

static NO_REPEAT: Rule = Rule::lowering(|op, context, entries| {
    let (n, window) = (op.index as usize >> 16, op.index as usize & 0xffff);
    let mut cursor = Cursor::default();
    while let Some((score, mut ages)) = context.history.next_seen(entries, &mut cursor, window) {
        if ages.any(|age| context.history.repeat_before(age, window) + 1 >= n) {
            *score = f32::NEG_INFINITY;
        }
    }
});

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::NoRepeatNgram { n, last_n } = *stage else { return Ok(()) };
    pass.candidates.scanner.context.history.find_repeats(last_n as usize);
    // Both are at most the history capacity, which is below 2¹⁶.
    pass.candidates.record(NO_REPEAT.op([0.0; 4], n << 16 | last_n));
    Ok(())
}
