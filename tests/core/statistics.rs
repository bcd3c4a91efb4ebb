//! Chi-squared tests of the draws. They are seeded, so they pass or fail for good.

use picosampler::{Chain, Request, Sampler};

use crate::rows::{RowPlan, Shape};
use crate::support::{QUARTET, logits_of, sampler};

const SELECTORS: [fn(Chain) -> Chain; 2] = [Chain::dist, Chain::gumbel];

/// Pearson's statistic as a standard normal (Wilson and Hilferty). Rare outcomes are pooled.
fn deviation(outcomes: impl Iterator<Item = usize>, weights: &[f64]) -> f64 {
    let mut counts = vec![0.0; weights.len()];
    for outcome in outcomes {
        assert!(weights[outcome] > 0.0, "{outcome} is impossible");
        counts[outcome] += 1.0;
    }
    let per_weight = counts.iter().sum::<f64>() / weights.iter().sum::<f64>();
    let mut cells = vec![(0.0, 0.0)];
    for (count, weight) in counts.into_iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
        if cells.last().unwrap().1 >= 10.0 {
            cells.push((0.0, 0.0));
        }
        let (seen, expected) = cells.last_mut().unwrap();
        (*seen, *expected) = (*seen + count, *expected + weight * per_weight);
    }
    let statistic: f64 = cells.iter().map(|(seen, due)| (seen - due).powi(2) / due).sum();
    let freedom = cells.len() as f64 - 1.0;
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - (1.0 - variance)) / variance.sqrt()
}

/// Fails a true distribution about three times in 100,000.
#[track_caller]
pub fn assert_fits(outcomes: impl Iterator<Item = usize>, weights: &[f64]) {
    let deviation = deviation(outcomes, weights);
    assert!(deviation < 4.0, "{deviation} standard deviations off");
}

fn draws(mut sampler: Sampler, logits: &[f32], count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |_| sampler.sample(logits).unwrap() as usize)
}

fn weights(logits: &[f32]) -> Vec<f64> {
    logits.iter().map(|&logit| f64::from(logit).exp()).collect()
}

#[test]
fn draws_follow_the_softmax_and_no_distribution_near_it() {
    for selector in SELECTORS {
        let draws =
            || draws(sampler(selector(Chain::new())), &logits_of(QUARTET), 60_000).collect();
        let tokens: Vec<usize> = draws();
        assert_fits(tokens.iter().copied(), &QUARTET);
        assert!(deviation(tokens.into_iter(), &[0.39, 0.3, 0.2, 0.11]) > 4.0);
    }
}

#[test]
fn draws_follow_the_softmax_over_many_tokens() {
    for selector in SELECTORS {
        for shape in [Shape::Realistic, Shape::Flat, Shape::Rising] {
            let logits = RowPlan::plain(shape, 700).logits();
            assert_fits(draws(sampler(selector(Chain::new())), &logits, 5000), &weights(&logits));
        }
    }
}

#[test]
fn draws_follow_edits_and_temperature() {
    for selector in SELECTORS {
        let edits = Chain::new().penalties(8, 2.0, 0.0, 0.5).temperature(0.5).logit_bias();
        let mut sampler = sampler(selector(edits));
        sampler.accept_all(&[0, 1]).unwrap();
        sampler.set_bias(&[(2, f32::NEG_INFINITY), (4, 61.0)]).unwrap();
        let logits = [3.0, -0.25, 9.0, 0.5, -30.0, f32::NAN];
        let mut expected = weights(&[2.0, -2.0, 0.0, 1.0, 1.0, 0.0]);
        (expected[2], expected[5]) = (0.0, 0.0);
        assert_fits(draws(sampler, &logits, 20_000), &expected);
    }
}

#[test]
fn equal_logits_share_equally_however_large() {
    for selector in SELECTORS {
        for (top, t) in [(1e9, 1.0), (-1e30, 1.0), (f32::MAX, 1e-30), (f32::INFINITY, 1.0)] {
            let logits = [top, f32::MIN, top, top, -2e30, top];
            let draws = draws(sampler(selector(Chain::new().temperature(t))), &logits, 4000);
            assert_fits(draws, &[1.0, 0.0, 1.0, 1.0, 0.0, 1.0]);
        }
    }
}

#[test]
fn the_coin_of_xtc_is_independent_of_the_draw() {
    for selector in SELECTORS {
        let mut sampler = sampler(selector(Chain::new().xtc(0.5, 0.25)));
        let logits = logits_of(QUARTET);
        let outcomes = (0..20_000).map(|_| {
            let request = Request::new(&logits);
            sampler.sample_and(request, |token, left| token as usize + 4 * (4 - left.count()))
        });
        let fired = [0.0, 0.3 / 0.6, 0.2 / 0.6, 0.1 / 0.6];
        assert_fits(outcomes.map(Result::unwrap), &[QUARTET, fired].concat());
    }
}

#[test]
fn steps_and_rows_are_independent() {
    for selector in SELECTORS {
        let (batch, logits) = (sampler(selector(Chain::new())), [0.0; 4]);
        let row = |row, count| draws(batch.for_row(row), &logits, count).collect::<Vec<_>>();
        let (first, second) = (row(0, 5000), row(1, 5000));
        let firsts: Vec<usize> = (0..5000).map(|nth| row(nth, 1)[0]).collect();
        let pairs = |a: &[usize], b: &[usize]| {
            assert_fits(a.iter().zip(b).step_by(2).map(|(a, b)| a * 4 + b), &[1.0; 16]);
        };
        pairs(&first, &second);
        pairs(&first[1..], &second);
        pairs(&first, &first[1..]);
        pairs(&firsts, &firsts[1..]);
    }
}
