//! `tail_free`: cuts where the sorted probabilities stop curving, as llama.cpp did in 2024.

use super::{Outcome, Pass, Stage};
use crate::candidates::Candidates;
use crate::kernel::Softmax;
use crate::random::{as_draw, share};

/// Curvature is summed in this many parts of the best probability.
const PARTS: f32 = (1u64 << 44) as f32;
/// The walk ends once the rest can add no more than this share of the sum.
const TOLERANCE: f32 = 1e-5;
/// With less curvature than this, as a probability, every position counts the same.
const FLAT: f32 = 1e-6;

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TailFree { z, min_keep } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;
    let (worst, count) = candidates.worst_and_count();
    let positions = count.saturating_sub(2) as u64;
    let least = libm::expf(softmax.gap(worst)) * PARTS;
    let flat = FLAT * candidates.partition(&softmax) * PARTS;

    let (total, _) = walk(candidates, &softmax, Until::Settled { least, flat });
    let mut kept = if total as f32 > flat {
        walk(candidates, &softmax, Until::Exceeds(share(as_draw(z), total).0)).1
    } else {
        share(as_draw(z), positions).0
    };
    kept = kept.max(min_keep.max(1).into());
    if kept < positions {
        candidates.keep_best(kept as usize);
    }
    Ok(())
}

/// Where a walk ends.
#[derive(Clone, Copy)]
enum Until {
    /// Where the heights, which are no lower than `least`, can add nothing that matters.
    Settled { least: f32, flat: f32 },
    /// At the first position that takes the sum past this.
    Exceeds(u64),
}

/// Sums the absolute second differences, and counts the positions before the one that ends it.
fn walk(candidates: &mut Candidates<'_>, softmax: &Softmax, until: Until) -> (u64, u64) {
    let (mut above, mut last_slope, mut sum, mut passed) = (None, None, 0u64, 0u32);
    candidates.each_sorted(usize::MAX, |_, score| {
        let height = libm::expf(softmax.gap(score)) * PARTS;
        let Some((score_above, height_above)) = above.replace((score, height)) else { return true };
        // From the scores, since the difference of two close heights is mostly rounding.
        let slope: f32 = -height_above * libm::expm1f(softmax.gap_between(score, score_above));
        let Some(slope_above) = last_slope.replace(slope) else { return true };
        sum = sum.saturating_add((slope_above - slope).abs() as u64);
        let goes_on = match until {
            Until::Settled { least, flat } => {
                // No second difference is larger than the two first differences in it.
                let (sum, rest) = (sum as f32, slope + 2.0 * (height - least));
                rest > TOLERANCE * sum && sum + rest > flat
            }
            Until::Exceeds(allowed) => sum <= allowed,
        };
        passed += u32::from(goes_on);
        goes_on
    });
    (sum, passed.into())
}
