//! Where the nucleus ends. The exact mass takes a weight for nearly every token, but bounds on it
//! nearly always tell.

use core::f32::consts::LN_2;

use super::search::Guess;
use super::{Candidates, Empty, Next, Run, Scan};
use crate::kernel::{Kernel, Key, Softmax, THRIFTY, rank, unrank};
use crate::random::share_rounded_up;

/// A weight, or a product of two, is right to within this power of a half, and one unit.
pub(super) const SURE_BITS: u32 = 14;
/// Reading a row in memory again is cheap, so its head is no larger or deeper than most nuclei,
const LIKELY_NUCLEUS: usize = 48;
const LIKELY_GAP: f32 = -6.0;
/// and the tokens that are not weighed may have this power of a half of the best one's weight.
const UNSEEN_BITS: u32 = 8;
/// In nats: how far below the head a larger nucleus is looked for first.
const DESCENT: f32 = 2.5;

/// If a full head reaches no lower than this, nearly every token counts.
const FLAT_GAP: f32 = -8.0;
/// In a model's tail, the mass that is left falls by a factor of e in about this many nats.
const TAIL_LENGTH: [f32; 2] = [1.75, 2.5];

/// A way to find [`Candidates::end_of_nucleus`].
pub(crate) type FindNucleus = fn(&mut Candidates<'_>, u64) -> Result<Key, Empty>;

/// Bounds on the mass that a nucleus must reach.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub least: u64,
    /// How much more it may be.
    pub doubt: u64,
}

impl Need {
    /// For a whole mass from `least` to `doubt` more. A nucleus has at least one token.
    pub fn new(share: u64, least: u64, doubt: u64) -> Self {
        // Each unit of mass adds at most a unit to the need.
        Self { least: share_rounded_up(share, least).max(1), doubt }
    }
}

/// The gap below which all the tokens together have at most 2^−`bits` of the best one's weight.
pub(super) fn negligible_gap(vocabulary: usize, bits: u32) -> f32 {
    let size_bits = u32::BITS - ((vocabulary as u32 - 1) | 1).leading_zeros();
    (size_bits + bits).min(32) as f32 * -LN_2
}

/// The most that all the tokens below `floor` can weigh.
pub(super) fn most_below(softmax: &Softmax, floor: f32, vocabulary: usize) -> u64 {
    let weight = Kernel::SCALAR.mass(softmax, &[unrank(rank(floor) - 1)]);
    (weight + (weight >> SURE_BITS) + 1) * vocabulary as u64
}

impl Candidates<'_> {
    /// The bound that keeps the best candidates until their mass reaches `share` of the whole,
    /// which is given on the scale of draws.
    pub(crate) fn end_of_nucleus(&mut self, share: u64) -> Result<Key, Empty> {
        if let Some(survey) = self.context().lent.survey.filter(|_| !self.is_gathered()) {
            return survey(self, share);
        }
        let is_vector = self.context().kernel.is_vector();
        let head =
            is_vector.then(|| self.load_head(LIKELY_NUCLEUS, self.worth_loading(LIKELY_NUCLEUS)));
        let softmax = self.softmax()?;
        if head.is_some_and(|head| softmax.gap(head.worst.score()) > FLAT_GAP)
            && !THRIFTY
            && !self.is_gathered()
        {
            return Ok(self.end_in_flat_row(share, &softmax));
        }
        let need = if self.is_gathered() { None } else { self.bound_need(&softmax, share) };
        let guess = Guess::below(self.buffer.lowest_held().score(), DESCENT / softmax.scale());
        Ok(self.reach(share, &softmax, need, &guess))
    }

    /// The same bound, from the exact mass.
    pub(crate) fn end_of_nucleus_by_sum(&mut self, share: u64) -> Result<Key, Empty> {
        let softmax = self.softmax()?;
        Ok(self.reach(share, &softmax, None, &Guess::NONE))
    }

    /// Finds the end from the bounds if they decide it, and otherwise from the exact mass.
    pub(super) fn reach(
        &mut self,
        share: u64,
        softmax: &Softmax,
        mut bounds: Option<Need>,
        guess: &Guess,
    ) -> Key {
        loop {
            let need = bounds.take().unwrap_or_else(|| Need::new(share, self.mass(softmax), 0));
            match self.end_of_mass(softmax, need.least, guess) {
                // Every need between the bounds ends at the same candidate.
                Some(found) if found.spare >= need.doubt => return found.key,
                None if need.doubt == 0 => return Key::LOWEST,
                _ => {}
            }
        }
    }

    /// Vectors weigh far faster than a histogram sorts. So they take the exact mass, and then that
    /// above a floor a little short of the end, and only what follows is sorted.
    fn end_in_flat_row(&mut self, share: u64, softmax: &Softmax) -> Key {
        let (kernel, row) = (self.context().kernel, self.scanner.untouched_row());
        let total = row.and_then(|row| kernel.mass_of_row(softmax, row));
        let total = total.unwrap_or_else(|| self.mass(softmax));
        let (mut need, mut guess) = (Need::new(share, total, 0).least, Guess::NONE);
        let (head, spare) = (self.head_mass(softmax), total.saturating_sub(need).max(1) as f32);
        if head < need {
            let falls =
                |above| libm::logf(total.saturating_sub(above) as f32 / spare) / softmax.scale();
            let [short, long] = TAIL_LENGTH;
            let floor =
                Guess::below(self.buffer.lowest_held().score(), short * falls(head).abs()).low;
            let above = self.mass_from(floor, softmax);
            guess = Guess::above(floor);
            if above < need {
                let descent = long * falls(above).abs() + 0.1 / softmax.scale();
                (need, guess) = (need - above, Guess::below(floor, descent).leaving_out(floor));
            }
        }
        self.end_of_mass(softmax, need, &guess).map_or(Key::LOWEST, |found| found.key)
    }

    /// One scan of a row in memory, which loads the head if the block maxima have not.
    fn bound_need(&mut self, softmax: &Softmax, share: u64) -> Option<Need> {
        if !self.context().kernel.is_vector() {
            self.buffer.begin(softmax.floor_at(LIKELY_GAP));
        }
        let (floor, mut mass) =
            (softmax.floor_at(negligible_gap(self.vocabulary(), UNSEEN_BITS)), 0);
        self.show(Scan::of_source(0..self.vocabulary(), floor), &mut |run: &mut Run<'_, '_>| {
            mass += run.context.kernel.mass(softmax, run.scores);
            if !run.context.kernel.is_vector() {
                run.offer_all(LIKELY_NUCLEUS);
            }
            Next::Continue
        });
        self.buffer.finish();
        let need = Need::new(share, mass, most_below(softmax, floor, self.vocabulary()));
        // Past a large head, the last token weighs less than the doubt.
        let is_small = self.buffer.len() < LIKELY_NUCLEUS;
        (is_small || self.head_mass(softmax) >= need.least).then_some(need)
    }
}
