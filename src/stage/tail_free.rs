//! `tail_free`: cuts where the sorted probabilities stop curving, as llama.cpp did in 2024.

use super::{Outcome, Pass, Stage};
use crate::candidates::Candidates;
use crate::kernel::{ROOMY, Softmax};
use crate::random::{as_draw, share};

/// Curvature is summed in this many parts of the best probability.
const PARTS: f32 = (1u64 << 44) as f32;
/// The walk ends once the rest can add no more than this share of the sum.
const TOLERANCE: f32 = 1e-5;
/// With less curvature than this, as a probability, every position counts the same.
const FLAT: f32 = 1e-6;
/// At this many positions the first walk notes its sum.
const NOTED: usize = if ROOMY { 512 } else { 16 };

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TailFree { z, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let (worst, count) = candidates.worst_and_count();
    let positions = count.saturating_sub(2) as u64;
    let least = libm::expf(softmax.gap(worst)) * PARTS;
    let flat = FLAT * candidates.partition(&softmax) * PARTS;

    let z = as_draw(z);
    let opening = &mut Opening { z, sums: [0; NOTED], cut: 0 };
    let (total, _) = walk(candidates, &softmax, Until::Settled { least, flat, opening });
    let kept = if total as f32 <= flat {
        share(z, positions).0
    } else if opening.cut < NOTED {
        opening.cut as u64
    } else {
        walk(candidates, &softmax, Until::Exceeds(share(z, total).0)).1
    };
    let kept = kept.max(min_keep.max(1).into());
    if kept < positions {
        candidates.keep_best(kept as usize);
    }
    Ok(())
}

/// Where a walk ends.
enum Until<'a> {
    /// Where the heights, which are no lower than `least`, can add nothing that matters: next to
    /// nothing, or too little to move a cut in the opening.
    Settled { least: f32, flat: f32, opening: &'a mut Opening },
    /// At the first position that takes the sum past this.
    Exceeds(u64),
}

/// The sums at the first positions, where most cuts fall.
struct Opening {
    z: u64,
    sums: [u64; NOTED],
    /// The cut if the sum so far were the total; [`NOTED`] if that is further on.
    cut: usize,
}

impl Opening {
    /// Takes the sum at the next position, and says whether the cut stays where it is for any total
    /// up to `rest` more.
    fn settles(&mut self, position: usize, sum: u64, rest: f32) -> bool {
        if self.cut == NOTED {
            return false;
        }
        if let Some(slot) = self.sums.get_mut(position) {
            *slot = sum;
        }
        let allowed = share(self.z, sum).0;
        while let Some(&at_cut) = self.sums.get(self.cut).filter(|_| self.cut <= position) {
            if at_cut > allowed {
                return at_cut > share(self.z, sum.saturating_add(rest as u64)).0;
            }
            self.cut += 1;
        }
        false
    }
}

/// Sums the absolute second differences, and counts the positions before the one that ends it.
fn walk(candidates: &mut Candidates<'_>, softmax: &Softmax, mut until: Until<'_>) -> (u64, u64) {
    let (mut above, mut last_slope, mut sum, mut passed) = (None, None, 0u64, 0u32);
    candidates.each_sorted_score(usize::MAX, |score| {
        let height = libm::expf(softmax.gap(score)) * PARTS;
        let Some((score_above, height_above)) = above.replace((score, height)) else { return true };
        // From the scores, since the difference of two close heights is mostly rounding.
        let slope: f32 = -height_above * libm::expm1f(softmax.gap_between(score, score_above));
        let Some(slope_above) = last_slope.replace(slope) else { return true };
        sum = sum.saturating_add((slope_above - slope).abs() as u64);
        let goes_on = match &mut until {
            Until::Settled { least, flat, opening } => {
                // No second difference is larger than the two first differences in it.
                let (curve, rest) = (sum as f32, slope + 2.0 * (height - *least));
                // Heights and slopes are right to 2 parts in 10⁵, or too small to add a whole part.
                let is_settled =
                    opening.settles(passed as usize, sum, rest + 1e-3 * (slope + height));
                rest > TOLERANCE * curve && curve + rest > *flat && !(is_settled && curve > *flat)
            }
            Until::Exceeds(allowed) => sum <= *allowed,
        };
        passed += u32::from(goes_on);
        goes_on
    });
    (sum, passed.into())
}
