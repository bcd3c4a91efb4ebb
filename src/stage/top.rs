//! `top_k` and `top_p`: the best candidates, by count or by mass.

use super::{Outcome, Pass, Stage};
use crate::candidates::{Candidates, Empty, Search};
use crate::kernel::{Key, Softmax, rank};
use crate::random::{as_draw, share};

/// Most nuclei are no larger than this, and then need no histogram.
const LIKELY_NUCLEUS: usize = 48;

pub fn run_top_k(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Stage::TopK { k } = *stage {
        pass.candidates.keep_best(k as usize);
    }
    Ok(())
}

pub fn run_top_p(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopP { p, min_keep } = *stage else { return Ok(()) };
    let last = end_of_nucleus(&mut pass.candidates, p)?;
    Ok(pass.candidates.keep_from(last, min_keep)?)
}

/// Apart from the cut, so that on a Cortex-M0 its frame does not lie under `min_keep`'s search.
#[cfg_attr(all(target_arch = "arm", target_abi = "eabi"), inline(never))]
fn end_of_nucleus(candidates: &mut Candidates<'_>, p: f32) -> Result<Key, Empty> {
    candidates.load_head(candidates.worth_loading(LIKELY_NUCLEUS));
    let softmax = candidates.softmax()?;
    let total = candidates.mass(&softmax);
    let (rounded_down, is_exact) = share(as_draw(p), total);
    let need = rounded_down + u64::from(!is_exact);
    let low = tail_gap(candidates, total.saturating_sub(need))
        .map_or(f32::MIN, |gap| softmax.floor_at(gap));
    let last =
        candidates.boundary(&mut Search { centre: None, softmax: Some(&softmax), need, low });
    Ok(last.unwrap_or(Key::LOWEST))
}

/// A gap below which the whole vocabulary together weighs no more than `spare`, so that a search
/// need not look there. `None` if the candidates are too few for that to pay.
pub fn tail_gap(candidates: &Candidates<'_>, spare: u64) -> Option<f32> {
    if candidates.are_gathered() {
        return None;
    }
    // In 2⁻⁸ of the best weight, rounded down: converting a `u32` needs no library routine.
    let spare = (spare >> 23) as u32 as f32;
    let gap = libm::logf(spare / (256.0 * candidates.vocabulary() as f32)) - 0.01;
    Some(if rank(gap) > rank(Softmax::WEIGHTLESS) { gap } else { Softmax::WEIGHTLESS })
}
