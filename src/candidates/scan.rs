//! A pass over the source: sift the logits that can matter, replay the operations on them, and
//! hand on the survivors.

use core::ops::Range;

use super::log::{Log, Skipping};
use super::{Buffer, Candidates, Context};
use crate::kernel::{Batch, Gate, Hint, Key, Peaks, Picks, ROOMY, Sieve, THRIFTY, is_live, rank};
use crate::source::Source;

/// How many of a lazy mask's candidate words are asked for at a time.
const WINDOW: usize = 64;

/// Which candidates to show, in ascending id order.
#[derive(Clone, Copy)]
pub(super) struct Scan {
    pub start: usize,
    pub end: usize,
    /// The source leaves out the scores below this.
    pub floor: f32,
    /// Shows the whole buffer instead, in one run.
    pub is_of_buffer: bool,
}

impl Scan {
    pub const OF_BUFFER: Self = Self { start: 0, end: 0, floor: f32::MIN, is_of_buffer: true };

    pub const fn of_source(Range { start, end }: Range<usize>, floor: f32) -> Self {
        Self { start, end, floor, is_of_buffer: false }
    }
}

/// Some of a scan's candidates.
pub(super) struct Run<'r, 'a> {
    pub context: &'r Context<'a>,
    pub ids: &'r [u32],
    pub scores: &'r [f32],
    /// To be filled, unless the run is from it.
    pub buffer: Option<&'r mut Buffer<'a>>,
}

impl Run<'_, '_> {
    /// Offers each candidate to the buffer, which keeps the best `limit`, or all that fit.
    pub fn offer_all(&mut self, limit: usize) -> Next {
        let Some(buffer) = &mut self.buffer else { return Next::Stop };
        for (&id, &score) in self.ids.iter().zip(self.scores) {
            if buffer.may_take(score) {
                buffer.offer(id, score, limit);
            }
        }
        buffer.entry_floor().map_or(Next::Continue, Next::Raise)
    }
}

/// What a scan does after a run of candidates.
pub(super) enum Next {
    Continue,
    /// From here on, leave out scores below this one.
    Raise(f32),
    Stop,
}

/// Is shown runs of candidates. Unlike `dyn FnMut`, it does not put a second copy of each closure
/// in flash.
pub(super) trait Visit {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next;
}

impl<F: FnMut(&mut Run<'_, '_>) -> Next> Visit for F {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self(run)
    }
}

pub(super) struct Scanner<'a> {
    pub context: Context<'a>,
    pub vocabulary: usize,
    pub log: &'a mut Log,
    source: &'a mut dyn Source,
    batch: &'a mut Batch,
    peaks: &'a mut Peaks,
    has_peaks: bool,
}

/// What scans need only after an edit. Firmware whose chain just cuts links none of it.
pub(super) struct Edits {
    next_raised: fn(&Scanner<'_>, usize) -> usize,
    next_run: fn(&Scanner<'_>, Range<usize>) -> Range<usize>,
    pub blame: fn(&mut Candidates<'_>) -> Option<u8>,
}

pub(super) static EDITS: Edits = Edits {
    next_raised: |scanner, from| scanner.first_raised(from),
    next_run: |scanner, tokens| scanner.first_run(tokens),
    blame: |view| {
        if view.notes.is_none() {
            view.scanner.look_at_every_token(&mut view.buffer);
        }
        view.scanner.log.culprit()
    },
};

impl<'a> Scanner<'a> {
    #[inline]
    pub fn new(
        source: &'a mut dyn Source,
        context: Context<'a>,
        log: &'a mut Log,
        batch: &'a mut Batch,
        peaks: &'a mut Peaks,
    ) -> Self {
        Self { context, vocabulary: 0, log, source, batch, peaks, has_peaks: false }
    }

    pub fn source(&self) -> &dyn Source {
        self.source
    }

    /// The logits as they lie, NaN and −∞ included, if they are scores and no operation is recorded.
    pub fn untouched_row(&self) -> Option<&[f32]> {
        self.source.as_scores().filter(|_| self.log.ops().is_empty())?.get(..self.vocabulary)
    }

    /// A score that about `want` candidates are likely to reach. The first call makes the pass
    /// that finds the block maxima.
    pub fn guess_floor(&mut self, want: usize) -> Option<f32> {
        let kernel = self.context.kernel;
        let picks = matches!(self.log.skipping, Skipping::Bits | Skipping::Candidates);
        if !kernel.is_vector() || picks || self.jumps() {
            return None;
        }
        self.has_peaks =
            self.has_peaks || self.source.find_peaks(kernel, self.vocabulary, self.peaks);
        if !self.has_peaks || self.log.ops().iter().any(|op| op.rewrites_all()) {
            return None;
        }
        let guess = kernel.guess_floor(self.peaks, want)?;
        // A guess below an earlier cut would only hide that the scan saw everything.
        (rank(self.raw_floor(guess)) > rank(self.raw_floor(f32::MIN))).then_some(guess)
    }

    /// Whether a lazy mask names its own few tokens, of which the raw logits say nothing.
    fn jumps(&self) -> bool {
        let is_whole = |run: Range<u32>| run.start == 0 && run.end as usize >= self.vocabulary;
        self.log.skipping != Skipping::Nothing
            && !self.context.lent.lazy_masks().all(|mask| is_whole(mask.next_run(0)))
    }

    /// The lowest logit that can come through the operations with at least `floor`.
    fn raw_floor(&self, floor: f32) -> f32 {
        self.log.ops().iter().rev().fold(floor, |floor, op| op.floor_before(floor))
    }

    /// The next token that must be replayed whatever its logit.
    fn next_raised(&self, from: usize) -> usize {
        self.log.edits.map_or(usize::MAX, |edits| (edits.next_raised)(self, from))
    }

    fn first_raised(&self, from: usize) -> usize {
        let raised =
            self.log.ops().iter().filter_map(|op| op.next_raised(&self.context, from as u32));
        raised.fold(usize::MAX, |first, token| first.min(token as usize))
    }

    /// The next run of `tokens` that no operation rules out. It is empty only at their end.
    pub fn next_run(&self, tokens: Range<usize>) -> Range<usize> {
        self.log.edits.map_or(tokens.clone(), |edits| (edits.next_run)(self, tokens))
    }

    fn first_run(&self, mut tokens: Range<usize>) -> Range<usize> {
        while self.log.skipping != Skipping::Nothing && !tokens.is_empty() {
            let ops = self.log.ops().iter();
            let run = ops.fold(tokens.clone(), |run, op| op.next_run(&self.context, run));
            debug_assert!(tokens.start <= run.start && tokens.start < run.end);
            if !run.is_empty() {
                return run;
            }
            tokens.start = run.end;
        }
        tokens
    }

    /// Shows `visitor` the scan's candidates, and leaves in `scan` its floor, or no tokens if the
    /// visitor stopped it.
    pub fn run(&mut self, scan: &mut Scan, buffer: &mut Buffer<'a>, visitor: &mut dyn Visit) {
        let (kernel, end) = (self.context.kernel, scan.end);
        let (lent, skipping) = (self.context.lent, self.log.skipping);
        let bits = lent.allowed.filter(|_| ROOMY && skipping == Skipping::Bits);
        let has_words = ROOMY && !THRIFTY && skipping == Skipping::Candidates;
        let lazy = lent.lazy_masks().next().filter(|_| has_words);
        let (mut window, mut window_end) = ([0; if ROOMY { WINDOW } else { 0 }], 0);
        let mut raised = self.next_raised(scan.start);
        let mut run = self.next_run(scan.start..end);
        let mut pushed_down = None;
        while run.start < end {
            let (floor, gate) = *pushed_down.get_or_insert_with(|| {
                let raw_floor = self.raw_floor(scan.floor);
                (raw_floor, self.source.gate(raw_floor))
            });
            self.batch.len = 0;
            while run.start < end && self.batch.has_room() {
                if raised < run.start {
                    raised = self.next_raised(run.start);
                }
                let (floor, gate, peaks, mut until) = if raised == run.start {
                    (f32::MIN, Gate::OPEN, None, raised + 1)
                } else {
                    (floor, gate, self.has_peaks.then_some(&*self.peaks), run.end.min(raised))
                };
                let mut only = bits.map(|words| Picks { first: 0, words });
                if let Some(mask) = lazy {
                    if run.start / 32 >= window_end {
                        window_end = run.start / 32 + WINDOW;
                        if !mask.candidate_words(run.start / 32, &mut window) {
                            window.fill(u32::MAX);
                        }
                    }
                    only = Some(Picks { first: window_end - WINDOW, words: &window });
                    until = until.min(32 * window_end);
                }
                let (peaks, only) = (Hint::new(peaks), Hint::new(only.as_ref()));
                let sieve = Sieve { kernel, floor, gate, peaks, only };
                run.start = self.source.sift(&sieve, run.start..until, self.batch);
                if run.start >= run.end {
                    run = self.next_run(run.start..end);
                }
            }
            let mut entries = self.batch.entries();
            let mut reached = self.log.reached;
            for (index, op) in (0..).zip(self.log.ops()) {
                if reached <= index && entries.scores.iter().any(|&score| is_live(score)) {
                    reached = index + 1;
                }
                op.apply(&self.context, &mut entries);
            }
            if !self.log.ops().is_empty() {
                self.log.reached = reached;
                kernel.retain(&mut entries, Key::below_all(scan.floor));
            }
            if entries.len() == 0 {
                continue;
            }
            debug_assert!(entries.ids.is_sorted(), "runs are in ascending id order");
            let (context, buffer) = (&self.context, Some(&mut *buffer));
            match visitor.visit(&mut Run {
                context,
                ids: entries.ids,
                scores: entries.scores,
                buffer,
            }) {
                Next::Raise(higher) if rank(higher) > rank(scan.floor) => {
                    (scan.floor, pushed_down) = (higher, None)
                }
                Next::Continue | Next::Raise(_) => {}
                Next::Stop => return scan.end = 0,
            }
        }
    }

    /// Scans the tokens that masks rule out too, to see how far each gets through the operations.
    fn look_at_every_token(&mut self, buffer: &mut Buffer<'a>) {
        (self.log.skipping, self.log.reached) = (Skipping::Nothing, 0);
        let mut scan = Scan::of_source(0..self.vocabulary, f32::MIN);
        self.run(&mut scan, buffer, &mut |_: &mut Run<'_, '_>| Next::Stop);
    }
}
