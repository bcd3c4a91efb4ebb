//! `adaptive_p`, as in llama.cpp: favours tokens whose probability keeps a running average on target.

use super::{Learnt, Outcome, Pass, Stage, select};
use crate::candidates::{Context, Operation, arguments};
use crate::kernel::{Entries, Softmax, is_live, rank, saturate};

const WIDTH: f32 = 0.3;
const PEAK: f32 = 5.0;
const SHARPNESS: f32 = 10.0;

arguments! {
    /// New logits that peak where a token's probability is `aim`.
    struct Reshape {
        max: f32,
        scale: f32,
        /// The probability that a unit of weight stands for.
        per_weight: f32,
        aim: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::AdaptiveP { target, decay } = *stage else { return Ok(()) };
    if target < 0.0 {
        return select::run_dist(stage, pass);
    }
    let decay = clamp(decay, 0.99);
    let sum = pass.feedback.sum.get().unwrap_or(saturate(target / (1.0 - decay)));
    let weight = pass.feedback.weight.get().unwrap_or(1.0 / (1.0 - decay));
    let aim = clamp(2.0 * clamp(target, 1.0) - sum / weight, 1.0);

    let softmax = pass.candidates.softmax()?;
    let per_weight = 1.0 / pass.candidates.mass(&softmax).max(1) as f32;
    let reshape = Reshape { max: softmax.max(), scale: softmax.scale(), per_weight, aim };
    // Drawing before the operation is recorded keeps the token's old score at hand.
    let weights = pass.candidates.weights_after(reshape.op());
    let drawn = pass.choose(&weights)?.key;

    pass.feedback.sum = Learnt::new(reshape.probability(&softmax, drawn.score()) + decay * sum);
    pass.feedback.weight = Learnt::new(1.0 + decay * weight);
    pass.candidates.record_rescaled(reshape.op());
    Ok(())
}

/// To 0..=`most`.
fn clamp(value: f32, most: f32) -> f32 {
    if value > most {
        most
    } else if value > 0.0 {
        value
    } else {
        0.0
    }
}

impl Operation for Reshape {
    const REWRITES_ALL: bool = true;

    fn apply(&self, _: &Context<'_>, entries: &mut Entries<'_>) {
        let softmax = Softmax::new(self.max, self.scale);
        for (_, score) in entries.iter_mut().filter(|(_, score)| is_live(**score)) {
            *score = self.logit(&softmax, *score);
        }
    }
}

impl Reshape {
    fn probability(&self, softmax: &Softmax, score: f32) -> f32 {
        softmax.weight(score) as f32 * self.per_weight
    }

    fn logit(&self, softmax: &Softmax, score: f32) -> f32 {
        // +∞ logits take all the probability, here too.
        if rank(self.max) == rank(f32::INFINITY) && score.is_finite() {
            return f32::NEG_INFINITY;
        }
        let distance = (self.probability(softmax, score) - self.aim).abs() / WIDTH;
        PEAK - SHARPNESS * distance * distance / (1.0 + distance)
    }
}
