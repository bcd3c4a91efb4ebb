//! `softcap`: x ← cap·tanh(x/cap), as in Gemma 2 and cactus.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, is_live, saturate};

arguments! {
    struct Softcap {
        cap: f32,
        /// That of the scores.
        scale: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Softcap { cap } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    candidates.note_model_cap(Softcap { cap, scale: 1.0 }.op());
    candidates.record_rescaled(Softcap { cap, scale: candidates.scale() }.op());
    Ok(())
}

impl Operation for Softcap {
    const REWRITES_ALL: bool = true;

    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        let Self { cap, scale } = *self;
        for (_, score) in entries.iter_mut() {
            edit_finite(score, |score| cap * libm::tanhf(score * scale / cap));
        }
    }

    /// The inverse, lowered at each step by more than rounding can add: `tanhf` is not monotone to
    /// the last bit, and products can underflow.
    fn floor_before(&self, floor: f32) -> f32 {
        let Self { cap, scale } = *self;
        let lowered = |value: f32| value - (value.abs() * 1e-6 + f32::MIN_POSITIVE);
        let share = lowered(saturate(saturate(lowered(saturate(floor))) / cap));
        let inverse = lowered(libm::atanhf(if share < 0.999_999 { share } else { 0.999_999 }));
        // Where the product with the scale overflows, the forward direction saturates.
        let logit = inverse * cap;
        let floor = lowered(saturate(lowered(saturate(logit)) / scale));
        if is_live(floor) && is_live(logit) { floor } else { f32::MIN }
    }
}
