//! A pass over the source: sift the logits that can matter, replay the operations on them, and
//! hand on the survivors.

use core::ops::Range;

use super::{Context, Op};
use crate::MAX_STAGES;
use crate::kernel::{Batch, Gate, Key, Peaks, Sieve, rank};
use crate::source::Source;

/// One for each stage, and the mask, the bans and two biases that need no stage.
const MAX_OPS: usize = MAX_STAGES + 4;
const WORD: usize = u32::BITS as usize;

/// What a scan does after a run of candidates.
pub(crate) enum Next {
    Continue,
    /// From here on, leave out scores below this one.
    Raise(f32),
    Stop,
}

/// The operations so far.
#[derive(Default)]
pub(crate) struct Log<'a> {
    ops: heapless::Vec<Op, MAX_OPS>,
    /// For each, the value of [`Scanner::origin`] when it was recorded.
    origins: [u8; MAX_OPS],
    /// The bit mask that one of them applies, if any; scans jump over its empty words.
    pub allowed: &'a [u32],
}

pub(crate) struct Scanner<'a> {
    pub context: Context<'a>,
    pub vocabulary: usize,
    pub log: Log<'a>,
    /// Who is recording operations, to name it if they leave nothing.
    pub origin: u8,
    source: &'a mut dyn Source,
    batch: &'a mut Batch,
    peaks: &'a mut Peaks,
    has_peaks: bool,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn new(
        source: &'a mut dyn Source,
        context: Context<'a>,
        batch: &'a mut Batch,
        peaks: &'a mut Peaks,
    ) -> Self {
        Self {
            context,
            vocabulary: 0,
            log: Log::default(),
            origin: 0,
            source,
            batch,
            peaks,
            has_peaks: false,
        }
    }

    pub fn source(&self) -> &dyn Source {
        self.source
    }

    pub fn record(&mut self, op: Op) {
        if let Some(origin) = self.log.origins.get_mut(self.log.ops.len()) {
            *origin = self.origin;
        }
        // `MAX_OPS` covers the longest chain.
        let _ = self.log.ops.push(op);
    }

    /// A score that about `want` candidates are likely to reach. The first call makes the pass
    /// that finds the block maxima.
    pub fn guess_floor(&mut self, want: usize) -> Option<f32> {
        let kernel = self.context.kernel;
        self.has_peaks =
            self.has_peaks || self.source.find_peaks(kernel, self.vocabulary, self.peaks);
        if !self.has_peaks || self.log.ops.iter().any(|op| op.rule.rewrites_all) {
            return None;
        }
        let guess = kernel.guess_floor(self.peaks, want)?;
        // A guess below an earlier cut would only hide that the scan saw everything.
        (rank(self.raw_floor(guess)) > rank(self.raw_floor(f32::MIN))).then_some(guess)
    }

    /// The lowest logit that can come through the operations with at least `floor`.
    fn raw_floor(&self, floor: f32) -> f32 {
        self.log.ops.iter().rev().fold(floor, |floor, op| (op.rule.floor_before)(op, floor))
    }

    /// The next token that must be replayed whatever its logit.
    fn next_raised(&self, from: usize) -> usize {
        let raised = self
            .log
            .ops
            .iter()
            .filter_map(|op| op.rule.next_raised?(op, &self.context, from as u32));
        raised.fold(usize::MAX, |first, token| first.min(token as usize))
    }

    /// The next run of tokens in `range` that the bit mask does not rule out a word at a time.
    fn next_run(&self, range: Range<usize>) -> Range<usize> {
        let Some(words @ [_, ..]) =
            self.log.allowed.get(range.start / WORD..range.end.div_ceil(WORD))
        else {
            return range;
        };
        let empty = words.iter().take_while(|&&word| word == 0).count();
        let used = words.iter().skip(empty).take_while(|&&word| word != 0).count();
        let start = (range.start / WORD + empty) * WORD;
        start.max(range.start)..(start + used * WORD).min(range.end)
    }

    /// Shows `visit` the candidates among the tokens `range` whose score is at least `floor`.
    pub fn scan(
        &mut self,
        range: Range<usize>,
        mut floor: f32,
        visit: &mut dyn FnMut(&[u32], &[f32]) -> Next,
    ) {
        let kernel = self.context.kernel;
        let mut raised = self.next_raised(range.start);
        let mut run = self.next_run(range.clone());
        let mut pushed_down = None;
        while run.start < range.end {
            let (raw_floor, gate) = *pushed_down.get_or_insert_with(|| {
                let raw_floor = self.raw_floor(floor);
                (raw_floor, self.source.gate(raw_floor))
            });
            let sieve = Sieve {
                kernel,
                floor: raw_floor,
                gate,
                peaks: self.has_peaks.then_some(self.peaks),
            };
            self.batch.len = 0;
            while run.start < range.end && self.batch.has_room() {
                if raised < run.start {
                    raised = self.next_raised(run.start);
                }
                run.start = if raised == run.start {
                    let open = Sieve { kernel, floor: f32::MIN, gate: Gate::OPEN, peaks: None };
                    self.source.sift(&open, raised..raised + 1, self.batch)
                } else {
                    self.source.sift(&sieve, run.start..run.end.min(raised), self.batch)
                };
                if run.start >= run.end {
                    run = self.next_run(run.start..range.end);
                }
            }
            let mut entries = self.batch.entries();
            for op in &self.log.ops {
                (op.rule.apply)(op, &self.context, &mut entries);
            }
            if !self.log.ops.is_empty() {
                kernel.retain(&mut entries, Key::below_all(floor));
            }
            if entries.len() == 0 {
                continue;
            }
            match visit(entries.ids, entries.scores) {
                Next::Raise(higher) if rank(higher) > rank(floor) => {
                    (floor, pushed_down) = (higher, None)
                }
                Next::Continue | Next::Raise(_) => {}
                Next::Stop => return,
            }
        }
    }

    /// With no candidates left: the origin of the operation that removed the last, if there were
    /// any to begin with. This undoes the operations.
    pub fn blame(&mut self) -> Option<u8> {
        self.log.allowed = &[];
        while self.log.ops.pop().is_some() {
            let mut found = false;
            self.scan(0..self.vocabulary, f32::MIN, &mut |_, _| {
                found = true;
                Next::Stop
            });
            if found {
                return self.log.origins.get(self.log.ops.len()).copied();
            }
        }
        None
    }
}
