//! The call's bit mask and lazy masks, and the tokens that scans skip for them.

use core::ops::Range;

use super::log::Skipping;
use super::{Candidates, Context, Lent, Mask, Operation, arguments};
use crate::kernel::{Entries, ROOMY, is_live};

const WORD: usize = u32::BITS as usize;
/// A bit mask is sparse if it allows at most one token in this many.
const SPARSE: usize = 8;

arguments! {
    struct Masks {
        /// Whether scans follow the lazy masks' runs.
        follows_runs: bool,
        /// Whether scans jump over the bit mask's empty words.
        skips_words: bool,
    }
}

impl Lent<'_> {
    /// Whether all the masks allow `token`.
    pub fn allows(&self, token: u32) -> bool {
        self.allowed.is_none_or(|words| has_bit(words, token))
            && self.lazy_masks().all(|mask| mask.allows(token))
    }
}

#[inline]
fn has_bit(words: &[u32], token: u32) -> bool {
    words.get(token as usize / WORD).is_some_and(|word| word >> (token as usize % WORD) & 1 == 1)
}

impl Candidates<'_> {
    /// Whether the masks allow some token that is not one of these. It reads no logit.
    pub(crate) fn masks_allow_other_than(&self, tokens: &[u32]) -> bool {
        let (context, end) = (self.context(), self.vocabulary());
        let mut from = 0;
        while from < end {
            let run = Masks { follows_runs: true, skips_words: true }.next_run(context, from..end);
            let mut ids = run.start as u32..run.end as u32;
            if ids.any(|id| !tokens.contains(&id) && context.lent.allows(id)) {
                return true;
            }
            from = run.end.max(from + 1);
        }
        false
    }

    pub(crate) fn apply_masks(&mut self) {
        let lent = self.context().lent;
        if lent.allowed.is_none() && lent.lazy_masks().next().is_none() {
            return;
        }
        // A stream is read in runs instead, which spares whole tiles.
        let can_pick = ROOMY && !self.is_streamed();
        let has_words = |mask: &dyn Mask| mask.candidate_words(0, &mut []);
        let skipping = if can_pick && lent.allowed.is_some_and(is_sparse) {
            Skipping::Bits
        } else if can_pick && lent.lazy_masks().next().is_some_and(has_words) {
            Skipping::Candidates
        } else {
            Skipping::Runs
        };
        self.scanner.log.skipping = skipping;
        let follows_runs = skipping != Skipping::Candidates;
        self.record(Masks { follows_runs, skips_words: skipping != Skipping::Bits }.op());
        if self.notes.is_some() && !self.is_replaying() && !self.buffer.is_complete() {
            // Tiles that are never pushed count as candidates that the masks removed.
            self.scanner.log.reached = self.scanner.log.ops().len() as u8;
        }
    }
}

impl Operation for Masks {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        if let Some(words) = context.lent.allowed {
            entries.remove_if(|id, _| !has_bit(words, id));
        }
        for mask in context.lent.lazy_masks() {
            entries.remove_if(|id, score| is_live(score) && !mask.allows(id));
        }
    }

    fn next_run(&self, context: &Context<'_>, mut run: Range<usize>) -> Range<usize> {
        for mask in context.lent.lazy_masks() {
            if self.follows_runs && !run.is_empty() {
                let Range { start, end } = mask.next_run(run.start as u32);
                let start = run.start.max(start as usize).min(run.end);
                // Whatever the mask says, the scan gets on.
                run = start..run.end.min((end as usize).max(start + 1));
            }
        }
        match context.lent.allowed {
            Some(words) if self.skips_words && !run.is_empty() => next_words(words, run),
            _ => run,
        }
    }
}

fn is_sparse(words: &[u32]) -> bool {
    let allowed = words.iter().map(|word| word.count_ones()).fold(0, u32::wrapping_add);
    allowed as usize <= words.len().saturating_mul(WORD / SPARSE)
}

/// The next run of `tokens` that the bit mask does not rule out a word at a time.
fn next_words(words: &[u32], tokens: Range<usize>) -> Range<usize> {
    /// A pushed step asks for each tile, so a run's end is not looked for beyond this many words.
    const LONGEST: usize = 64;
    let Some(words @ [_, ..]) = words.get(tokens.start / WORD..tokens.end.div_ceil(WORD)) else {
        return tokens;
    };
    let empty = words.iter().take_while(|&&word| word == 0).count();
    let used = words.iter().skip(empty).take(LONGEST).take_while(|&&word| word != 0).count();
    let start = (tokens.start / WORD + empty) * WORD;
    start.max(tokens.start).min(tokens.end)..(start + used * WORD).min(tokens.end)
}
