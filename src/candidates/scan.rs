//! A pass over the source: sift the logits that can matter, replay the operations on them, and
//! hand on the survivors.

use core::ops::Range;

use super::{Context, Log, Op};
use crate::kernel::{Batch, Gate, Hint, Key, Peaks, ROOMY, Sieve, rank};
use crate::source::Source;

/// What a scan does after a run of candidates.
pub(crate) enum Next {
    Continue,
    /// From here on, leave out scores below this one.
    Raise(f32),
    Stop,
}

/// Is shown runs of candidates. Unlike `dyn FnMut`, it does not put a second copy of each closure
/// in flash.
pub(crate) trait Visit {
    fn visit(&mut self, ids: &[u32], scores: &[f32]) -> Next;
}

impl<F: FnMut(&[u32], &[f32]) -> Next> Visit for F {
    #[inline(always)]
    fn visit(&mut self, ids: &[u32], scores: &[f32]) -> Next {
        self(ids, scores)
    }
}

pub(crate) struct Scanner<'a> {
    pub context: Context<'a>,
    pub vocabulary: usize,
    pub log: &'a mut Log,
    /// Who is recording operations, to name it if they leave nothing.
    pub origin: u8,
    source: &'a mut dyn Source,
    batch: &'a mut Batch,
    peaks: &'a mut Peaks,
    has_peaks: bool,
    /// Whether the call's bit mask allows so few tokens that a scan should visit just those.
    pub is_sparse: bool,
    /// Set by the operations that can leave nothing, so that only they link it.
    undo_until_found: Option<fn(&mut Self) -> Option<u8>>,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn new(
        source: &'a mut dyn Source,
        context: Context<'a>,
        log: &'a mut Log,
        batch: &'a mut Batch,
        peaks: &'a mut Peaks,
    ) -> Self {
        Self {
            context,
            vocabulary: 0,
            log,
            undo_until_found: None,
            origin: 0,
            source,
            batch,
            peaks,
            has_peaks: false,
            is_sparse: false,
        }
    }

    pub fn source(&self) -> &dyn Source {
        self.source
    }

    /// Records an operation that leaves a candidate.
    pub fn record_cut(&mut self, op: Op) {
        self.log.push(op, self.origin);
    }

    /// Records an operation that may leave none.
    pub fn record_edit(&mut self, op: Op) {
        self.log.push(op, self.origin);
        self.undo_until_found = Some(Self::undo_until_found);
    }

    /// A score that about `want` candidates are likely to reach. The first call makes the pass
    /// that finds the block maxima.
    pub fn guess_floor(&mut self, want: usize) -> Option<f32> {
        let kernel = self.context.kernel;
        if !kernel.is_vector() || self.sparse_mask().is_some() {
            return None;
        }
        self.has_peaks =
            self.has_peaks || self.source.find_peaks(kernel, self.vocabulary, self.peaks);
        if !self.has_peaks || self.log.ops().iter().any(|op| op.rule.rewrites_all) {
            return None;
        }
        let guess = kernel.guess_floor(self.peaks, want)?;
        // A guess below an earlier cut would only hide that the scan saw everything.
        (rank(self.raw_floor(guess)) > rank(self.raw_floor(f32::MIN))).then_some(guess)
    }

    /// The lowest logit that can come through the operations with at least `floor`.
    fn raw_floor(&self, floor: f32) -> f32 {
        self.log.ops().iter().rev().fold(floor, |floor, op| (op.rule.floor_before)(op, floor))
    }

    /// The next token that must be replayed whatever its logit.
    fn next_raised(&self, from: usize) -> usize {
        let raised = self
            .log
            .ops()
            .iter()
            .filter_map(|op| op.rule.next_raised?(op, &self.context, from as u32));
        raised.fold(usize::MAX, |first, token| first.min(token as usize))
    }

    /// The call's bit mask, if it is in force and sparse.
    fn sparse_mask(&self) -> Option<&'a [u32]> {
        self.context.lent.allowed.filter(|_| ROOMY && self.is_sparse && self.log.next_run.is_some())
    }

    fn next_run(&self, range: Range<usize>) -> Range<usize> {
        match self.log.next_run {
            Some(next_run) if self.sparse_mask().is_none() => {
                let mut run = range.start..range.start;
                while run.is_empty() && run.start < range.end {
                    run = next_run(&self.context, run.start..range.end);
                }
                run
            }
            _ => range,
        }
    }

    /// Shows `visit` the candidates among the tokens `range` whose score is at least `floor`.
    #[inline(always)]
    pub fn scan(
        &mut self,
        range: Range<usize>,
        floor: f32,
        mut visit: impl FnMut(&[u32], &[f32]) -> Next,
    ) {
        self.run(range, floor, &mut visit);
    }

    pub fn run(&mut self, range: Range<usize>, mut floor: f32, visitor: &mut dyn Visit) {
        let kernel = self.context.kernel;
        let mut raised = self.next_raised(range.start);
        let mut run = self.next_run(range.clone());
        let (only, mut pushed_down) = (self.sparse_mask(), None);
        while run.start < range.end {
            let (raw_floor, gate) = *pushed_down.get_or_insert_with(|| {
                let raw_floor = self.raw_floor(floor);
                (raw_floor, self.source.gate(raw_floor))
            });
            let sieve = Sieve {
                kernel,
                floor: raw_floor,
                gate,
                peaks: Hint::new(self.has_peaks.then_some(self.peaks)),
                only: Hint::new(only),
            };
            self.batch.len = 0;
            while run.start < range.end && self.batch.has_room() {
                if raised < run.start {
                    raised = self.next_raised(run.start);
                }
                run.start = if raised == run.start {
                    let open = Sieve {
                        kernel,
                        floor: f32::MIN,
                        gate: Gate::OPEN,
                        peaks: Hint::new(None),
                        only: Hint::new(only),
                    };
                    self.source.sift(&open, raised..raised + 1, self.batch)
                } else {
                    self.source.sift(&sieve, run.start..run.end.min(raised), self.batch)
                };
                if run.start >= run.end {
                    run = self.next_run(run.start..range.end);
                }
            }
            let mut entries = self.batch.entries();
            for op in self.log.ops() {
                (op.rule.apply)(op, &self.context, &mut entries);
            }
            if !self.log.ops().is_empty() {
                kernel.retain(&mut entries, Key::below_all(floor));
            }
            if entries.len() == 0 {
                continue;
            }
            match visitor.visit(entries.ids, entries.scores) {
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
        self.undo_until_found?(self)
    }

    fn undo_until_found(&mut self) -> Option<u8> {
        while let Some(origin) = self.log.pop() {
            let mut found = false;
            self.scan(0..self.vocabulary, f32::MIN, |_, _| {
                found = true;
                Next::Stop
            });
            if found {
                return Some(origin);
            }
        }
        None
    }
}
