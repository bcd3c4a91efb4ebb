//! `smoothing`: the quadratic sampling of text-generation-webui, with its cubic curve.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, saturate};

arguments! {
    struct Smoothing {
        factor: f32,
        curve: f32,
        /// The best score.
        max: f32,
        /// That of the scores.
        scale: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Smoothing { factor, curve } = *stage else { return Ok(()) };
    let softmax = pass.candidates.softmax()?;
    let (max, scale) = (saturate(softmax.max()), softmax.scale());
    pass.candidates.record_rescaled(Smoothing { factor, curve, max, scale }.op());
    Ok(())
}

impl Operation for Smoothing {
    const REWRITES_ALL: bool = true;

    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        let Self { factor, curve, max, scale } = *self;
        let best = saturate(max * scale);
        for (_, score) in entries.iter_mut() {
            edit_finite(score, |score| {
                // Halves cannot overflow, and a high temperature may bring the depth back in range.
                let depth = saturate((max * 0.5 - score * 0.5) * scale * 2.0);
                let bend = (3.0 - curve) * 0.5 + (curve - 1.0) * 0.5 * depth;
                best - saturate(saturate(factor * depth * depth) * bend)
            });
        }
    }
}
