//! `top_n_sigma`: keeps the logits within n standard deviations of the best.

use super::{Outcome, Pass, Stage};
use crate::candidates::Candidates;
use crate::kernel::{Key, Softmax};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopNSigma { n } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let max = candidates.best_key()?.score();
    if max == f32::INFINITY {
        return Ok(candidates.keep_from(Key::below_all(max), 1)?);
    }
    let estimate = candidates.estimate_spread(max);
    let (min, count) = (estimate.worst, estimate.count);
    let shrink = if (max - min).is_finite() { 1.0 } else { 0.5 };
    let softmax = Softmax::new(max, shrink);
    let sigma = estimate
        .deviation
        .and_then(|bounds| near_enough(candidates, bounds, &softmax, n))
        .or_else(|| candidates.deviation([min, max], count, shrink));
    let Some(sigma) = sigma else { return Ok(()) };
    Ok(candidates.keep_within(&softmax, -n * sigma, 1)?)
}

/// A deviation that keeps the same candidates as the exact one, if the estimate shows one. A larger
/// deviation never gives a higher floor, so the exact floor lies between those of the bounds.
fn near_enough(
    candidates: &mut Candidates<'_>,
    [least, most]: [f32; 2],
    softmax: &Softmax,
    n: f32,
) -> Option<f32> {
    let floor = |sigma: f32| softmax.floor_at(-n * sigma);
    candidates.are_cuts_alike(floor(most), floor(least)).then_some(least)
}
