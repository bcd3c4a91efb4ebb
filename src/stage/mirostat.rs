//! `mirostat` and `mirostat_v2`: cuts that steer the surprise to a target (Basu et al., 2020).

use core::f32::consts::{LN_2, LOG2_E};

use libm::{expf, expm1f, log1pf, logf};

use super::{Learnt, Outcome, Pass, Stage};
use crate::candidates::{Candidates, Weights};
use crate::kernel::{Softmax, Sums, saturate};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    if let Some(count) = count_to_keep(stage, pass) {
        pass.candidates.keep_best(count);
    }
    draw_and_learn(stage, pass)
}

pub fn run_v2(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    cut_the_surprising(stage, pass)?;
    draw_and_learn(stage, pass)
}

/// μ, τ and η.
fn values(stage: &Stage, pass: &Pass<'_>) -> (f32, f32, f32) {
    let (Stage::Mirostat { tau, eta, .. } | Stage::MirostatV2 { tau, eta }) = *stage else {
        return (0.0, 0.0, 0.0);
    };
    (pass.feedback.mu.get().unwrap_or(saturate(2.0 * tau)), tau, eta)
}

fn count_to_keep(stage: &Stage, pass: &mut Pass<'_>) -> Option<usize> {
    let Stage::Mirostat { m, .. } = *stage else { return None };
    let slope = zipf_slope(&mut pass.candidates, m);
    let (excess, log_vocabulary) = (slope - 1.0, logf(pass.candidates.vocabulary() as f32));
    // ε / (1 − V^−ε), and its limit at ε = 0.
    let factor = if excess == 0.0 {
        1.0 / log_vocabulary
    } else {
        excess / -expm1f(-excess * log_vocabulary)
    };
    let (mu, ..) = values(stage, pass);
    let k = expf((mu * LN_2 + logf(factor)) / slope);
    (slope > 0.0 && k.is_finite()).then(|| (k as usize).max(1))
}

fn cut_the_surprising(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let softmax = pass.candidates.softmax()?;
    let log_mass = Sums::log_mass(pass.candidates.mass(&softmax));
    let (mu, ..) = values(stage, pass);
    Ok(pass.candidates.keep_within(&softmax, log_mass - mu * LN_2, 1)?)
}

fn draw_and_learn(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let softmax = pass.candidates.softmax()?;
    let drawn = pass.choose(&Weights::of(softmax))?;
    let (mu, tau, eta) = values(stage, pass);
    let surprise = (Sums::log_mass(drawn.total) - softmax.gap(drawn.key.score())) * LOG2_E;
    pass.feedback.mu = Learnt::new(saturate(mu - eta * saturate(surprise - tau)));
    Ok(())
}

/// The least-squares exponent of Zipf's law over the best `m`; NaN with fewer than two.
fn zipf_slope(candidates: &mut Candidates<'_>, m: u32) -> f32 {
    let softmax = Softmax::new(0.0, candidates.scale());
    let (mut products, mut squares) = (CompensatedSum::default(), CompensatedSum::default());
    let (mut above, mut place) = (None, 0u32);
    candidates.each_sorted_score(m as usize, |score| {
        if let Some(above) = above.replace(score) {
            place += 1;
            let step = log1pf(1.0 / place as f32);
            products.add(-step * softmax.gap_between(score, above));
            squares.add(step * step);
        }
        true
    });
    products.sum / squares.sum
}

/// Kahan's summation, for a long tail of small terms.
#[derive(Default)]
struct CompensatedSum {
    sum: f32,
    lost: f32,
}

impl CompensatedSum {
    fn add(&mut self, term: f32) {
        let term = term + self.lost;
        let sum = self.sum + term;
        *self = Self { sum, lost: term - (sum - self.sum) };
    }
}
