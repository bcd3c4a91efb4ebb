//! `softcap`: x ← cap·tanh(x/cap), as in Gemma 2 and cactus.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Op, Rule};
use crate::kernel::{is_live, saturate};

static SOFTCAP: Rule = Rule {
    floor_before,
    ..Rule::rewriting(|op, _, entries| {
        let [cap, scale, ..] = op.values;
        for (_, score) in entries.iter_mut() {
            edit_finite(score, |score| cap * libm::tanhf(score * scale / cap));
        }
    })
};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Softcap { cap } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    candidates.model_cap.get_or_insert((&SOFTCAP, cap));
    candidates.record(SOFTCAP.op([cap, candidates.scale, 0.0, 0.0], 0));
    candidates.scale = 1.0;
    Ok(())
}

/// The inverse, lowered at each step by more than rounding can add: `tanhf` is not monotone to the
/// last bit, and products can underflow.
fn floor_before(op: &Op, floor: f32) -> f32 {
    let [cap, scale, ..] = op.values;
    let lowered = |value: f32| value - (value.abs() * 1e-6 + f32::MIN_POSITIVE);
    let share = lowered(saturate(saturate(lowered(saturate(floor))) / cap));
    let inverse = lowered(libm::atanhf(if share < 0.999_999 { share } else { 0.999_999 }));
    // Where the product with the scale overflows, the forward direction saturates.
    let logit = inverse * cap;
    let floor = lowered(saturate(lowered(saturate(logit)) / scale));
    if is_live(floor) && is_live(logit) { floor } else { f32::MIN }
}
