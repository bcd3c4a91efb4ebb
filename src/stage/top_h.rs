//! `top_h`: keeps the best up to a share of their entropy, as transformers' `TopHLogitsWarper` does.
//!
//! With Z the candidates' mass in units of the best, a token's term of the entropy is
//! exp(gap)·(ln Z − gap) / Z. Only the terms' ratios matter, so they are summed here in units of the
//! runner-up's probability: however sure the model is, none that matters underflows.

use libm::{expf, log1pf};

use super::{Outcome, Pass, Stage};
use crate::candidates::Candidates;
use crate::kernel::Softmax;

/// No more candidates than this count towards the entropy, or are kept.
const CONSIDERED: usize = 100;
/// From about this gap down, a probability is 0 even in `f64`, and its token is dropped.
const IMPOSSIBLE: f32 = -700.0;
/// From this gap down, ln Z is proportional to the runner-up's weight, and too small to add to a gap.
const SURE: f32 = -40.0;

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopH { h } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let softmax = candidates.softmax()?;

    let (mut mass, mut depth, mut runner_up) = (0.0, 0.0, SURE);
    let mut kept = walk(candidates, &softmax, &mut |weight, gap| {
        (mass, depth) = (mass + weight, depth - weight * gap);
        runner_up = if gap > runner_up { gap } else { runner_up };
        true
    });
    // At 1 all of those stay, where a second sum could drop the last by rounding.
    if h < 1.0 {
        let unit = expf(runner_up);
        let log_z = log1pf(unit * mass);
        let mut sum = log_z / unit;
        let allowed = h * (sum + log_z * mass + depth);
        kept = walk(candidates, &softmax, &mut |weight, gap| {
            sum += weight * (log_z - gap);
            sum <= allowed
        });
    }
    candidates.keep_best(kept);
    Ok(())
}

/// Shows `keeps` the weight and the gap of each candidate after the best, until it says no. Returns
/// how many are kept, the best included.
fn walk(
    candidates: &mut Candidates<'_>,
    softmax: &Softmax,
    keeps: &mut dyn FnMut(f32, f32) -> bool,
) -> usize {
    let (mut kept, mut runner_up) = (0, None);
    candidates.each_sorted(CONSIDERED, |_, score| {
        let gap = softmax.gap(score);
        let mut weight = || expf(softmax.gap_between(score, *runner_up.get_or_insert(score)));
        let is_kept = kept == 0 || gap > IMPOSSIBLE && keeps(weight(), gap);
        kept += usize::from(is_kept);
        is_kept
    });
    kept
}
