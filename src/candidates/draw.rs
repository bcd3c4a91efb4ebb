//! The draw: inverse CDF in ascending id order.

use super::question::Question;
use super::{Candidates, Context, Empty, Next, Op, Run, Scan, Visit};
use crate::error::Problem;
use crate::kernel::{Batch, Key, ROOMY, Softmax, rank, unrank};
use crate::random::share;

/// The one pass notes the running mass at this many places, and then only one part is read again.
const PARTS: usize = if ROOMY { 64 } else { 16 };
/// Within a run, this many are weighed together before single ones are.
const STRIDE: usize = if ROOMY { 16 } else { 1 };

/// A drawn candidate, and the sum of all the weights.
pub(crate) struct Drawn {
    pub key: Key,
    pub total: u64,
}

/// Gives scores their weights in a draw.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    softmax: Softmax,
    reshape: Option<Reshape>,
}

/// An operation that is not yet recorded, and acts before the softmax.
#[derive(Clone, Copy)]
struct Reshape {
    op: Op,
    /// Only [`Candidates::weights_after`] names it.
    mass: fn(&Op, &Softmax, &Context<'_>, &[f32]) -> u64,
}

impl Weights {
    pub fn of(softmax: Softmax) -> Self {
        Self { softmax, reshape: None }
    }

    pub(super) fn mass(&self, context: &Context<'_>, scores: &[f32]) -> u64 {
        match &self.reshape {
            None => context.kernel.mass(&self.softmax, scores),
            Some(Reshape { op, mass }) => mass(op, &self.softmax, context, scores),
        }
    }
}

fn reshaped_mass(op: &Op, softmax: &Softmax, context: &Context<'_>, scores: &[f32]) -> u64 {
    scores.iter().map(|&score| u64::from(softmax.weight(op.map(context, score)))).sum()
}

/// The highest score that an operation would make.
#[derive(Clone, Copy)]
pub(super) struct Highest {
    reshape: Op,
    rank: u32,
}

impl Visit for Highest {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        let ranks = run.scores.iter().map(|&score| rank(self.reshape.map(run.context, score)));
        self.rank = ranks.fold(self.rank, u32::max);
        Next::Continue
    }
}

#[derive(Clone, Copy)]
pub(super) struct Draw {
    weights: Weights,
    u: u64,
    scan: Scan,
    phase: Phase,
    part_len: usize,
    /// The part that the scan has come to.
    part: usize,
    masses: [u64; PARTS],
    /// The mass that is still to be passed in the drawn part.
    left: u64,
    pub answer: Drawing,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Fresh,
    Weighing,
    Locating,
}

#[derive(Clone, Copy)]
pub(super) struct Drawing {
    key: Option<Key>,
    total: u64,
}

impl Question for Draw {
    fn next_scan(&mut self, _: &mut Candidates<'_>) -> Option<Scan> {
        match self.phase {
            Phase::Fresh => self.phase = Phase::Weighing,
            Phase::Weighing => {
                self.answer.total = self.masses.iter().sum();
                (self.phase, self.left) = (Phase::Locating, share(self.u, self.answer.total).0);
                for &mass in &self.masses {
                    let Some(less) = self.left.checked_sub(mass) else { break };
                    (self.left, self.scan.start) = (less, self.scan.start + self.part_len);
                }
                self.scan.end = self.scan.end.min(self.scan.start + self.part_len);
            }
            Phase::Locating => return None,
        }
        Some(self.scan)
    }
}

impl Visit for Draw {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        if self.phase == Phase::Locating {
            self.answer.key = self.locate(run);
            return if self.answer.key.is_some() { Next::Stop } else { Next::Continue };
        }
        let mut from = 0;
        while let Some(part) = self.masses.get_mut(self.part) {
            let end = ((self.part + 1) * self.part_len) as u32;
            let to = count_below(run.ids, end);
            *part += self.weights.mass(run.context, run.scores.get(from..to).unwrap_or_default());
            if to == run.ids.len() {
                break;
            }
            (from, self.part) = (to, self.part + 1);
        }
        Next::Continue
    }
}

/// A chip's runs are short and mostly lie within one part, so it counts from their end.
fn count_below(ids: &[u32], end: u32) -> usize {
    if ROOMY {
        ids.partition_point(|&id| id < end)
    } else {
        ids.iter().rposition(|&id| id < end).map_or(0, |last| last + 1)
    }
}

impl Draw {
    /// Takes weights off `left` until one is larger than what is left.
    fn locate(&mut self, Run { context, ids, scores, .. }: &Run<'_, '_>) -> Option<Key> {
        let (mut at, mut stride) = (0, STRIDE);
        while at < scores.len() {
            let mass = self.weights.mass(context, scores.get(at..(at + stride).min(scores.len()))?);
            if mass <= self.left {
                self.left -= mass;
                at += stride;
            } else if stride > 1 {
                stride = 1;
            } else {
                return Some(Key::new(*scores.get(at)?, *ids.get(at)?));
            }
        }
        None
    }
}

impl Candidates<'_> {
    /// The softmax of the scores that `reshape` would make, whatever their tokens.
    pub(crate) fn weights_after(&mut self, reshape: Op) -> Weights {
        let highest = self.tally(f32::MIN, Highest { reshape, rank: rank(f32::MIN) }).rank;
        Weights {
            softmax: Softmax::new(unrank(highest), 1.0),
            reshape: Some(Reshape { op: reshape, mass: reshaped_mass }),
        }
    }

    /// The candidate that `u` draws, or the verdict on the call's draft.
    pub(crate) fn choose(&mut self, u: u64, weights: &Weights) -> Result<Drawn, Problem> {
        let floor = match weights.reshape {
            Some(_) => f32::MIN,
            None => self.scan_floor(&weights.softmax, Softmax::WEIGHTLESS),
        };
        match self.context().lent.draft() {
            Some(draft) => draft.verify(self, u, floor, weights),
            None => Ok(self.draw_by(u, floor, weights)?),
        }
    }

    /// The first candidate whose running mass exceeds u·total. Those below `floor` weigh nothing.
    pub(super) fn draw_by(
        &mut self,
        u: u64,
        floor: f32,
        weights: &Weights,
    ) -> Result<Drawn, Empty> {
        let scan = self.scan_from(floor);
        // Whole groups in each part, which the kernel takes faster.
        let part_len = match scan.is_of_buffer {
            true => scan.end,
            false => scan.end.div_ceil(PARTS * Batch::STRIDE) * Batch::STRIDE,
        };
        let mut draw = Draw {
            weights: *weights,
            u,
            scan,
            phase: Phase::Fresh,
            part_len,
            part: 0,
            masses: [0; PARTS],
            left: 0,
            answer: Drawing { key: None, total: 0 },
        };
        self.ask(&mut draw);
        // Only a source that changed between passes leaves nothing found.
        let key = draw.answer.key.map_or_else(|| self.best_key(), Ok)?;
        Ok(Drawn { key, total: draw.answer.total })
    }
}
