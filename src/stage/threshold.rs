//! `min_p`, `top_a`, `epsilon` and `eta`: cuts at a least probability.
//!
//! Each turns its threshold into a gap below the best score, so no weight decides a token's fate.

use libm::logf;

use super::{Outcome, Pass, Stage};
use crate::kernel::Sums;

pub fn run_min_p(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::MinP { p, min_keep } = *stage else { return Ok(()) };
    let softmax = pass.candidates.softmax()?;
    Ok(pass.candidates.keep_within(&softmax, logf(p), min_keep)?)
}

pub fn run_top_a(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::TopA { a, min_keep } = *stage else { return Ok(()) };
    let softmax = pass.candidates.softmax()?;
    let gap = logf(a) - Sums::log_mass(pass.candidates.mass(&softmax));
    Ok(pass.candidates.keep_within(&softmax, gap, min_keep)?)
}

pub fn run_epsilon(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Epsilon { epsilon, min_keep } = *stage else { return Ok(()) };
    let softmax = pass.candidates.softmax()?;
    let gap = logf(epsilon * pass.candidates.partition(&softmax));
    Ok(pass.candidates.keep_within(&softmax, gap, min_keep)?)
}

pub fn run_eta(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Eta { epsilon, min_keep } = *stage else { return Ok(()) };
    let softmax = pass.candidates.softmax()?;
    let sums = pass.candidates.sums(&softmax);
    let fixed = logf(epsilon) + Sums::log_mass(sums.mass);
    // √ε·exp(−H) over p_max: the mass cancels.
    let adaptive = 0.5 * logf(epsilon) + sums.mean_gap();
    let gap = if fixed < adaptive { fixed } else { adaptive };
    Ok(pass.candidates.keep_within(&softmax, gap, min_keep)?)
}
