//! The candidates: the source, seen through the operations recorded so far.
//!
//! A stage asks questions of this view and then records an operation. The buffer is only a cache
//! of the best candidates, so its size changes how many scans a question takes, never the answer.
//! Nothing outside this module sees the buffer or the scanner.

mod bisection;
mod buffer;
mod centre;
mod cut;
mod draft;
mod draw;
mod head;
mod histogram;
mod leader;
mod lent;
mod log;
mod masks;
mod notes;
mod nucleus;
mod op;
mod page;
mod pushed;
mod question;
mod report;
mod scan;
mod search;
mod sorted;
mod spread;
mod sums;
mod survey;

use core::fmt;

pub(crate) use bisection::BISECTION;
use buffer::Buffer;
pub(crate) use centre::Centre;
pub use draft::Draft;
pub(crate) use draft::LentDraft;
pub(crate) use draw::{Drawn, Weights};
pub(crate) use lent::Lent;
pub use lent::{CustomSelector, CustomStage, Mask, TokenTexts, Verdict};
use log::Log;
use notes::Notes;
use nucleus::FindNucleus;
pub(crate) use op::{Arguments, Context, Op, Operation, Word, Words, arguments, padded};
pub(crate) use pushed::Suspended;
pub use report::Candidate;
pub(crate) use report::scaled;
use scan::{Next, Run, Scan, Scanner, Visit};
pub(crate) use search::{FindBoundary, HISTOGRAMS};
pub(crate) use survey::SURVEY;

use crate::error::Problem;
use crate::kernel::{Batch, Key, Peaks, Softmax, rank, saturate, unrank};
use crate::source::Source;

/// The tokens that are still in the running, and their distribution.
///
/// Observers, custom stages and [`Sampler::sample_and`](crate::Sampler::sample_and) get this view.
/// Each method works its answer out when it is called, in fixed memory, which can take passes over
/// the logits. None of them changes the token that is sampled.
pub struct Candidates<'a> {
    scanner: Scanner<'a>,
    buffer: Buffer<'a>,
    standing: Standing,
    /// The chain's first soft cap, which belongs to the model rather than to the sampling.
    model_cap: Option<Op>,
    /// Only in a pushed step.
    notes: Option<&'a mut Notes>,
}

/// What a stage changes beside the log and the buffer.
#[derive(Clone, Copy)]
struct Standing {
    /// The key of the best candidate, or [`UNKNOWN`].
    best: Key,
    /// The inverse of the temperature. Scores stay unscaled, so it cannot overflow or tie them.
    scale: f32,
    /// Whether a temperature of 0 has settled the choice.
    is_decided: bool,
    /// Whether the best candidate is the only one, whatever the source says.
    is_forced: bool,
}

/// No candidate has this key.
const UNKNOWN: Key = Key(0);

impl Standing {
    const INITIAL: Self = Self { best: UNKNOWN, scale: 1.0, is_decided: false, is_forced: false };
}

/// The memory that a view needs for as long as its step lasts.
pub(crate) struct Record(Log);

/// The memory that a view needs while it scans.
pub(crate) struct Scratch {
    batch: Batch,
    peaks: Peaks,
}

impl Record {
    #[inline]
    pub fn new() -> Self {
        Self(Log::new())
    }
}

impl Scratch {
    pub const EMPTY: Self = Self { batch: Batch::EMPTY, peaks: Peaks::EMPTY };
}

/// The answer to a question about no candidates.
pub(crate) struct Empty;

impl From<Empty> for Problem {
    fn from(_: Empty) -> Self {
        Self::NoCandidates
    }
}

/// For the machine.
impl<'a> Candidates<'a> {
    /// A view of no tokens, until [`Self::cover`]. The cache lives in `ids` and `scores`.
    #[inline]
    pub(crate) fn new(
        source: &'a mut dyn Source,
        context: Context<'a>,
        (ids, scores): (&'a mut [u32], &'a mut [f32]),
        Record(log): &'a mut Record,
        Scratch { batch, peaks }: &'a mut Scratch,
    ) -> Self {
        Self {
            scanner: Scanner::new(source, context, log, batch, peaks),
            buffer: Buffer::new(ids, scores),
            standing: Standing::INITIAL,
            model_cap: None,
            notes: None,
        }
    }

    /// How many logits there are, unless they cannot be read, or could not be since the last call.
    pub(crate) fn row_len(&self) -> Result<usize, Problem> {
        let len = self.scanner.source().checked_len()?;
        let is_waiting = self.notes.as_ref().is_some_and(|notes| notes.is_waiting());
        if is_waiting { Err(Problem::Waiting) } else { Ok(len) }
    }

    pub(crate) fn cover(&mut self, vocabulary: usize) {
        self.scanner.vocabulary = vocabulary;
    }

    /// Says who records the next operations, to name it if they leave nothing.
    pub(crate) fn credit(&mut self, origin: u8) {
        self.scanner.log.origin = origin;
    }

    pub(crate) fn begin_stage(&mut self, position: u8) {
        self.credit(position);
        if let Some(notes) = &mut self.notes {
            (notes.code.begin_stage)(notes, &mut self.standing);
        }
    }

    /// With no candidates left: the origin of the operation that removed the last, if there were
    /// any to begin with.
    pub(crate) fn blame(&mut self) -> Option<u8> {
        (self.scanner.log.edits?.blame)(self)
    }
}

/// For stages.
impl<'a> Candidates<'a> {
    pub(crate) fn context(&self) -> &Context<'a> {
        &self.scanner.context
    }

    /// See [`History::find_repeats`](crate::history::History::find_repeats).
    pub(crate) fn find_repeats(&mut self, window: usize) {
        self.scanner.context.history.find_repeats(window);
    }

    pub(crate) fn softmax(&mut self) -> Result<Softmax, Empty> {
        Ok(Softmax::new(self.best_key()?.score(), self.scale()))
    }

    /// What a score is multiplied by to give its logit.
    pub(crate) fn scale(&self) -> f32 {
        self.standing.scale
    }

    /// At 0 only the best candidate is left, and [nothing is drawn](Self::draw).
    pub(crate) fn divide_by(&mut self, temperature: f32) {
        if rank(temperature) <= rank(0.0) {
            self.keep_best(1);
            self.standing.is_decided = true;
        } else {
            let scale = saturate(self.scale() / temperature);
            self.standing.scale = unrank(rank(scale).max(rank(f32::MIN_POSITIVE)));
        }
    }

    /// Makes `token` the only candidate, with a logit of 0. No operation may follow.
    pub(crate) fn force(&mut self, token: u32) {
        self.standing =
            Standing { best: Key::new(0.0, token), is_forced: true, ..Standing::INITIAL };
        self.buffer.begin(f32::MIN);
        self.buffer.push(token, 0.0);
    }

    /// The stage's one draw, which `next` gives if the choice is still open.
    pub(crate) fn draw(&mut self, next: impl FnOnce() -> u64) -> u64 {
        match &mut self.notes {
            _ if self.standing.is_decided => 0,
            Some(notes) if notes.is_replaying() => notes.draw,
            notes => {
                let draw = next();
                notes.iter_mut().for_each(|notes| notes.draw = draw);
                draw
            }
        }
    }

    /// Records an operation that may change or remove any score.
    pub(crate) fn record(&mut self, op: Op) {
        self.standing.best = UNKNOWN;
        if self.is_replaying() {
            return;
        }
        self.scanner.log.edits = Some(&scan::EDITS);
        self.scanner.log.push(op, self.buffer.len() > 0);
        if self.buffer.is_complete() {
            let context = &self.scanner.context;
            self.buffer.edit(|entries| {
                op.apply(context, entries);
                context.kernel.retain(entries, Key::LOWEST);
            });
        } else {
            self.buffer.unload();
        }
    }

    /// Records an operation whose scores are logits: it has multiplied the scale in.
    pub(crate) fn record_rescaled(&mut self, op: Op) {
        self.record(op);
        self.standing.scale = 1.0;
    }

    /// Notes a soft cap on the raw logits, for [`Self::normalized_entropy`]. The first one counts.
    pub(crate) fn note_model_cap(&mut self, cap: Op) {
        self.model_cap.get_or_insert(cap);
    }

    /// The score of `token`, if it is a candidate.
    pub(crate) fn score_of(&mut self, token: u32) -> Option<f32> {
        let entries = self.buffer.entries();
        let mut score =
            entries.ids.binary_search(&token).ok().and_then(|at| entries.scores.get(at).copied());
        let token = token as usize;
        if score.is_none() && !self.buffer.is_complete() && token < self.vocabulary() {
            self.show(Scan::of_source(token..token + 1, f32::MIN), &mut |run: &mut Run<'_, '_>| {
                score = run.scores.first().copied();
                Next::Stop
            });
        }
        score
    }
}

impl Candidates<'_> {
    /// Whether this part of the stage has run before, in a pushed step, or must wait for a pass.
    fn is_replaying(&self) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.is_replaying())
    }

    /// Whether all the candidates are in the buffer, so that the source is not read again.
    fn is_gathered(&self) -> bool {
        self.buffer.is_complete() && !self.is_replaying()
    }

    /// Whether reading a logit again means computing it again.
    fn is_streamed(&self) -> bool {
        self.scanner.source().is_streamed()
    }

    /// Runs `ask` on the logits as they came, then puts the operations back.
    fn afresh<R>(&mut self, ask: impl FnOnce(&mut Self) -> R) -> R {
        let (standing, hidden, notes) = (self.standing, self.scanner.log.hide(), self.notes.take());
        self.buffer.unload();
        self.standing = Standing::INITIAL;
        let answer = ask(self);
        self.scanner.log.restore(hidden);
        self.buffer.unload();
        (self.standing, self.notes) = (standing, notes);
        if standing.is_forced {
            self.force(standing.best.id());
        }
        answer
    }
}

impl fmt::Debug for Candidates<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidates").field("vocabulary", &self.vocabulary()).finish_non_exhaustive()
    }
}
