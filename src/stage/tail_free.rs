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

    let mut total = 0;
    walk(candidates, &softmax, &mut |sum, slope, height| {
        total = sum;
        // No second difference is larger than the two first differences in it.
        let rest = slope + 2.0 * (height - least);
        rest > TOLERANCE * sum as f32 && sum as f32 + rest > flat
    });
    let mut kept = 0;
    if total as f32 > flat {
        let allowed = share(as_draw(z), total).0;
        walk(candidates, &softmax, &mut |sum, _, _| {
            kept += u64::from(sum <= allowed);
            sum <= allowed
        });
    } else {
        kept = share(as_draw(z), positions).0;
    }
    kept = kept.max(min_keep.max(1).into());
    if kept < positions {
        candidates.keep_best(kept as usize);
    }
    Ok(())
}

/// For each position, tells `visit` the sum of the absolute second differences up to it, and the
/// last slope and height that went into them, until it returns false.
fn walk(
    candidates: &mut Candidates<'_>,
    softmax: &Softmax,
    visit: &mut dyn FnMut(u64, f32, f32) -> bool,
) {
    let (mut above, mut last_slope, mut sum) = (None, None, 0u64);
    candidates.each_sorted(usize::MAX, &mut |_, score| {
        let height = libm::expf(softmax.gap(score)) * PARTS;
        let Some((score_above, height_above)) = above.replace((score, height)) else { return true };
        // From the scores, since the difference of two close heights is mostly rounding.
        let slope: f32 =
            -height_above * libm::expm1f(Softmax::new(score_above, softmax.scale()).gap(score));
        let Some(slope_above) = last_slope.replace(slope) else { return true };
        sum = sum.saturating_add((slope_above - slope).abs() as u64);
        visit(sum, slope, height)
    });
}
