//! `temperature` and `dynamic_temperature`. Both only change the candidates' scale.

use super::{Outcome, Pass, Stage};
use crate::kernel::{Softmax, rank, saturate, unrank};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Stage::Temperature { t } = *stage {
        divide_by(t, pass);
    }
    Ok(())
}

pub fn run_dynamic(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::DynamicTemperature { t, delta, exponent } = *stage else { return Ok(()) };
    if delta <= 0.0 {
        divide_by(t, pass);
        return Ok(());
    }
    let softmax = pass.candidates.softmax()?;
    let count = pass.candidates.count();
    if count > 1 {
        let entropy = pass.candidates.sums(&softmax, Softmax::NEGLIGIBLE).entropy();
        let evenness = entropy / libm::logf(count as f32);
        let (low, high) = (if t > delta { t - delta } else { 0.0 }, saturate(t + delta));
        let share = if exponent == 0.0 || evenness >= 1.0 {
            1.0
        } else {
            // As exact as the entropy deserves, and `powf` would take 1.4 KB of flash.
            saturate(libm::expf(exponent * libm::logf(evenness)))
        };
        divide_by(saturate(low + (high - low) * share), pass);
    }
    Ok(())
}

fn divide_by(temperature: f32, pass: &mut Pass<'_>) {
    if rank(temperature) <= rank(0.0) {
        pass.candidates.keep_best(1);
        pass.is_decided = true;
    } else {
        let scale = saturate(pass.candidates.scale / temperature);
        pass.candidates.scale = unrank(rank(scale).max(rank(f32::MIN_POSITIVE)));
    }
}
