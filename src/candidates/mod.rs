//! The candidates: the source, seen through the operations recorded so far.
//!
//! A stage asks questions of this view and then records an operation. The buffer is only a cache
//! of the best candidates, so its size changes how many scans a question takes, never the answer.

mod buffer;
mod centre;
mod cut;
mod draft;
mod draw;
mod head;
mod histogram;
mod lent;
mod log;
mod op;
mod report;
mod scan;
mod search;
mod sums;

pub(crate) use buffer::Buffer;
pub(crate) use centre::Centre;
pub use draft::Draft;
pub(crate) use draft::Verify;
pub(crate) use draw::{Drawn, Weigh};
pub(crate) use lent::Lent;
pub use lent::{CustomSelector, CustomStage, Mask, Verdict};
pub(crate) use log::Log;
pub(crate) use op::{Context, Op, Rule};
pub use report::Candidate;
pub(crate) use report::scaled;
pub(crate) use scan::{Next, Scanner, Visit};
pub(crate) use search::Search;

use core::ops::Range;

use crate::error::Problem;
use crate::kernel::{Key, Softmax};

/// The tokens that are still in the running, and their distribution.
///
/// Observers, custom stages and [`Sampler::sample_and`](crate::Sampler::sample_and) get this view.
/// Each method works its answer out when it is called, in fixed memory, which can take passes over
/// the logits. None of them changes the token that is sampled.
pub struct Candidates<'a> {
    pub(crate) scanner: Scanner<'a>,
    buffer: Buffer<'a>,
    /// The key of the best candidate, or [`UNKNOWN`].
    best: Key,
    /// The inverse of the temperature. Scores stay unscaled, so it cannot overflow or tie them.
    pub(crate) scale: f32,
    /// The chain's first soft cap, which belongs to the model rather than to the sampling.
    pub(crate) model_cap: Option<(&'static Rule, f32)>,
}

/// No candidate has this key.
const UNKNOWN: Key = Key(0);

/// The answer to a question about no candidates.
pub(crate) struct Empty;

impl From<Empty> for Problem {
    fn from(_: Empty) -> Self {
        Self::NoCandidates
    }
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    pub(crate) fn new(scanner: Scanner<'a>, buffer: Buffer<'a>) -> Self {
        Self { scanner, buffer, best: UNKNOWN, scale: 1.0, model_cap: None }
    }

    pub(crate) fn softmax(&mut self) -> Result<Softmax, Empty> {
        Ok(Softmax::new(self.best_key()?.score(), self.scale))
    }

    /// Whether all the candidates are in the buffer, so that scans no longer touch the source.
    pub(crate) fn are_gathered(&self) -> bool {
        self.buffer.is_complete()
    }

    /// Records an operation that may change or remove any score.
    pub(crate) fn record(&mut self, op: Op) {
        self.scanner.record_edit(op);
        self.best = UNKNOWN;
        if self.buffer.is_complete() {
            let context = &self.scanner.context;
            self.buffer.edit(|entries| {
                (op.rule.apply)(&op, context, entries);
                context.kernel.retain(entries, Key::LOWEST);
            });
        } else {
            self.buffer.unload();
        }
    }

    /// Shows `visit` the candidates in ascending id order, a run at a time. Some or all of those
    /// below `floor` may be left out.
    #[inline(always)]
    pub(crate) fn scan(&mut self, floor: f32, mut visit: impl FnMut(&[u32], &[f32]) -> Next) {
        self.show(floor, &mut visit);
    }

    #[inline(never)]
    fn show(&mut self, floor: f32, visitor: &mut dyn Visit) {
        let in_buffer = self.buffer.holds_all_from(Key::below_all(floor));
        self.scan_from(in_buffer, 0..self.scanner.vocabulary, floor, visitor);
    }

    /// Shows `visitor` the whole buffer, or else these `tokens` of the source.
    #[inline(always)]
    fn scan_from(
        &mut self,
        from_buffer: bool,
        tokens: Range<usize>,
        floor: f32,
        visitor: &mut dyn Visit,
    ) {
        if from_buffer {
            let entries = self.buffer.entries();
            visitor.visit(entries.ids, entries.scores);
        } else {
            self.scanner.run(tokens, floor, visitor);
        }
    }

    /// Like [`Self::scan`], one candidate at a time and to the end.
    #[inline]
    pub(crate) fn each(&mut self, floor: f32, mut visit: impl FnMut(u32, f32)) {
        self.scan(floor, |ids, scores| {
            ids.iter().zip(scores).for_each(|(&id, &score)| visit(id, score));
            Next::Continue
        });
    }

    /// The score of `token`, if it is a candidate.
    pub(crate) fn score_of(&mut self, token: u32) -> Option<f32> {
        let entries = self.buffer.entries();
        let mut score =
            entries.ids.binary_search(&token).ok().and_then(|at| entries.scores.get(at).copied());
        let token = token as usize;
        if score.is_none() && !self.buffer.is_complete() && token < self.scanner.vocabulary {
            self.scanner.scan(token..token + 1, f32::MIN, |_, scores| {
                score = scores.first().copied();
                Next::Stop
            });
        }
        score
    }

    /// Runs `ask` on the logits as they came, then puts the operations back.
    pub(crate) fn afresh<R>(&mut self, ask: impl FnOnce(&mut Self) -> R) -> R {
        let (scale, hidden) = (self.scale, self.scanner.log.hide());
        self.forget(1.0);
        let answer = ask(self);
        self.scanner.log.restore(hidden);
        self.forget(scale);
        answer
    }

    fn forget(&mut self, scale: f32) {
        self.buffer.unload();
        (self.best, self.scale) = (UNKNOWN, scale);
    }
}
