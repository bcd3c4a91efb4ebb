//! Questions that add something up over all the candidates.

use super::{Candidates, Next, Run, Scan, Visit};
use crate::kernel::{Key, Softmax, Sums, rank};

#[derive(Clone, Copy)]
pub(super) struct Mass {
    softmax: Softmax,
    sum: u64,
}

impl Visit for Mass {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self.sum += run.context.kernel.mass(&self.softmax, run.scores);
        Next::Continue
    }
}

#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub softmax: Softmax,
    pub sums: Sums,
}

impl Visit for Moments {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self.sums = self.sums + run.context.kernel.sums(&self.softmax, run.scores);
        Next::Continue
    }
}

#[derive(Clone, Copy)]
pub(super) struct Count(pub usize);

impl Visit for Count {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self.0 += run.ids.len();
        Next::Continue
    }
}

/// The candidates from a floor up.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    floor: f32,
    pub count: usize,
    pub worst: Key,
}

impl Visit for Census {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        for (&id, &score) in run.ids.iter().zip(run.scores) {
            if rank(score) >= rank(self.floor) {
                (self.count, self.worst) = (self.count + 1, self.worst.min(Key::new(score, id)));
            }
        }
        Next::Continue
    }
}

impl Candidates<'_> {
    /// The floor of a scan that needs no candidate at or below `gap`. Working it out costs a chip
    /// more than looking at a few extra candidates in the buffer.
    pub(super) fn scan_floor(&self, softmax: &Softmax, gap: f32) -> f32 {
        if self.buffer.is_complete() { f32::MIN } else { softmax.floor_at(gap) }
    }

    /// The sum of the weights.
    pub(crate) fn mass(&mut self, softmax: &Softmax) -> u64 {
        let floor = self.scan_floor(softmax, Softmax::WEIGHTLESS);
        self.tally(floor, Mass { softmax: *softmax, sum: 0 }).sum
    }

    /// That of just the candidates from `floor` up, read from a row in memory.
    pub(super) fn mass_from(&mut self, floor: f32, softmax: &Softmax) -> u64 {
        let mut mass = Mass { softmax: *softmax, sum: 0 };
        self.show(Scan::of_source(0..self.vocabulary(), floor), &mut mass);
        mass.sum
    }

    /// That of the buffer alone.
    pub(super) fn head_mass(&mut self, softmax: &Softmax) -> u64 {
        self.scanner.context.kernel.mass(softmax, self.buffer.entries().scores)
    }

    /// 1 / p_max.
    pub(crate) fn partition(&mut self, softmax: &Softmax) -> f32 {
        self.mass(softmax) as f32 / Softmax::UNIT
    }

    /// The mass, and what the entropy needs beside it.
    pub(crate) fn sums(&mut self, softmax: &Softmax) -> Sums {
        let floor = self.scan_floor(softmax, Softmax::NEGLIGIBLE);
        self.tally(floor, Moments { softmax: *softmax, sums: Sums::default() }).sums
    }

    /// The lowest score, and how many candidates there are.
    pub(crate) fn worst_and_count(&mut self) -> (f32, usize) {
        let Census { worst, count, .. } = self.census(f32::MIN);
        (worst.score(), count)
    }

    pub(crate) fn census(&mut self, floor: f32) -> Census {
        self.tally(floor, Census { floor, count: 0, worst: Key::HIGHEST })
    }
}
