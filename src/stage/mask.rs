//! The call's bit mask and lazy mask.

use core::ops::Range;

use super::{Outcome, Pass, Stage};
use crate::candidates::{Context, Rule};
use crate::kernel::{ROOMY, is_live};

const WORD: usize = u32::BITS as usize;
/// A bit mask is sparse if it allows at most one token in this many.
const SPARSE: usize = 8;

static MASK: Rule = Rule::lowering(|_, context, entries| {
    if let Some(words) = context.lent.allowed {
        entries.remove_if(|id, _| {
            words.get(id as usize / WORD).is_none_or(|word| word >> (id as usize % WORD) & 1 == 0)
        });
    }
    for mask in context.lent.lazy_masks() {
        entries.remove_if(|id, score| is_live(score) && !mask.allows(id));
    }
});

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    apply(pass);
    Ok(())
}

pub fn apply(pass: &mut Pass<'_>) {
    let lent = pass.candidates.scanner.context.lent;
    if lent.allowed.is_some() || lent.lazy_masks().next().is_some() {
        let scanner = &mut pass.candidates.scanner;
        scanner.log.next_run = Some(next_run);
        // A stream is read in runs instead, which spares whole tiles.
        scanner.is_sparse =
            ROOMY && !scanner.source().is_streamed() && lent.allowed.is_some_and(is_sparse);
        pass.candidates.record(MASK.op([0.0; 4], 0));
    }
}

fn is_sparse(words: &[u32]) -> bool {
    let allowed = words.iter().map(|word| word.count_ones()).fold(0, u32::wrapping_add);
    allowed as usize <= words.len().saturating_mul(WORD / SPARSE)
}

/// The next run of tokens in `range` that no mask rules out. It may be empty before `range` ends.
fn next_run(context: &Context<'_>, range: Range<usize>) -> Range<usize> {
    let mut run = range.clone();
    for mask in context.lent.lazy_masks() {
        let Range { start, end } = mask.next_run(run.start as u32);
        let start = run.start.max(start as usize).min(range.end);
        // Whatever the mask says, the scan gets on.
        run = start..run.end.min((end as usize).max(start + 1)).max(start);
    }
    if run.is_empty() { run } else { next_words(context.lent.allowed.unwrap_or_default(), run) }
}

/// The next run of tokens in `range` that the bit mask does not rule out a word at a time.
fn next_words(words: &[u32], range: Range<usize>) -> Range<usize> {
    let Some(words @ [_, ..]) = words.get(range.start / WORD..range.end.div_ceil(WORD)) else {
        return range;
    };
    let empty = words.iter().take_while(|&&word| word == 0).count();
    let used = words.iter().skip(empty).take_while(|&&word| word != 0).count();
    let start = (range.start / WORD + empty) * WORD;
    start.max(range.start).min(range.end)..(start + used * WORD).min(range.end)
}
