//! `adaptive_p`, as in llama.cpp: favours tokens whose probability keeps a running average on target.

use super::{Learnt, Outcome, Pass, Stage, select};
use crate::candidates::{Op, Rule, Weigh};
use crate::kernel::{Kernel, Softmax, is_live, rank, saturate, unrank};

const WIDTH: f32 = 0.3;
const PEAK: f32 = 5.0;
const SHARPNESS: f32 = 10.0;

static RESHAPE: Rule = Rule::rewriting(|op, _, entries| {
    let shape = Shape::of(op);
    for (_, score) in entries.iter_mut().filter(|(_, score)| is_live(**score)) {
        *score = shape.logit(*score);
    }
});

/// New logits that peak where a token's probability is `aim`.
struct Shape {
    softmax: Softmax,
    per_weight: f32,
    aim: f32,
}

/// The softmax of the new logits.
struct Reshaped<'a> {
    shape: &'a Shape,
    softmax: Softmax,
}

impl Weigh for Reshaped<'_> {
    fn mass(&self, _: Kernel, scores: &[f32]) -> u64 {
        scores.iter().map(|&score| u64::from(self.softmax.weight(self.shape.logit(score)))).sum()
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
    let shape = Shape { softmax, per_weight, aim };
    let mut highest = rank(f32::MIN);
    pass.candidates.each(f32::MIN, |_, score| highest = highest.max(rank(shape.logit(score))));
    let reshaped = Reshaped { shape: &shape, softmax: Softmax::new(unrank(highest), 1.0) };
    // Drawing before the operation is recorded keeps the token's old score at hand.
    let drawn = pass.choose_by(f32::MIN, &reshaped)?.key;

    pass.feedback.sum = Learnt::new(shape.probability(drawn.score()) + decay * sum);
    pass.feedback.weight = Learnt::new(1.0 + decay * weight);
    pass.candidates.record(RESHAPE.op([softmax.max(), softmax.scale(), per_weight, aim], 0));
    pass.candidates.scale = 1.0;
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

impl Shape {
    fn of(op: &Op) -> Self {
        let [max, scale, per_weight, aim] = op.values;
        Self { softmax: Softmax::new(max, scale), per_weight, aim }
    }

    fn probability(&self, score: f32) -> f32 {
        self.softmax.weight(score) as f32 * self.per_weight
    }

    fn logit(&self, score: f32) -> f32 {
        // +∞ logits take all the probability, here too.
        if rank(self.softmax.max()) == rank(f32::INFINITY) && score.is_finite() {
            return f32::NEG_INFINITY;
        }
        let distance = (self.probability(score) - self.aim).abs() / WIDTH;
        PEAK - SHARPNESS * distance * distance / (1.0 + distance)
    }
}
