//! `temperature` and `dynamic_temperature`. Both only change the candidates' scale.

use super::{Outcome, Pass, Reading, Stage};
use crate::kernel::{rank, saturate};

pub const fn reading(t: f32) -> Reading {
    if rank(t) > rank(0.0) { Reading::Nothing } else { Reading::Best(1) }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Stage::Temperature { t } = *stage {
        pass.candidates.divide_by(t);
    }
    Ok(())
}

pub fn run_dynamic(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::DynamicTemperature { t, delta, exponent } = *stage else { return Ok(()) };
    if delta <= 0.0 {
        pass.candidates.divide_by(t);
        return Ok(());
    }
    let softmax = pass.candidates.softmax()?;
    let count = pass.candidates.count();
    if count > 1 {
        let entropy = pass.candidates.sums(&softmax).entropy();
        let evenness = entropy / libm::logf(count as f32);
        let (low, high) = (if t > delta { t - delta } else { 0.0 }, saturate(t + delta));
        let share = if exponent == 0.0 || evenness >= 1.0 {
            1.0
        } else {
            // As exact as the entropy deserves, and `powf` would take 1.4 KB of flash.
            saturate(libm::expf(exponent * libm::logf(evenness)))
        };
        pass.candidates.divide_by(saturate(low + (high - low) * share));
    }
    Ok(())
}
