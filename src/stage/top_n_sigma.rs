//! `top_n_sigma`: keeps the logits within n standard deviations of the best.

use super::{Outcome, Pass, Stage};
use crate::candidates::Next;
use crate::kernel::{Key, Softmax};

/// Distances from the maximum are counted in this many parts of their range, so that their sums
/// are integers, and masks of −10⁹ or `f32::MIN` cannot overflow them.
const PARTS: f32 = (1 << 30) as f32;

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopNSigma { n } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let max = candidates.best_key()?.score();
    if max == f32::INFINITY {
        return Ok(candidates.keep_from(Key::below_all(max), 1)?);
    }
    let (min, count) = candidates.worst_and_count();
    let shrink = if (max - min).is_finite() { 1.0 } else { 0.5 };
    let range = max * shrink - min * shrink;
    if range <= 0.0 {
        return Ok(());
    }
    let (mut sum, mut squares) = (0u64, 0u128);
    candidates.scan(f32::MIN, |_, scores| {
        for &score in scores {
            let parts = u64::from(((max * shrink - score * shrink) / range * PARTS) as u32);
            sum += parts;
            squares += u128::from(parts * parts);
        }
        Next::Continue
    });
    let spread =
        squares.wrapping_mul(count as u128).saturating_sub(u128::from(sum) * u128::from(sum));
    // By halves, which spares a chip the routine for 128 bits.
    let spread = (spread >> 64) as u64 as f32 * (1u128 << 64) as f32 + spread as u64 as f32;
    let sigma = libm::sqrtf(spread) / (count as f32 * PARTS) * range;
    Ok(candidates.keep_within(&Softmax::new(max, shrink), -n * sigma, 1)?)
}
