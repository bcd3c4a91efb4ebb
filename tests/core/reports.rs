//! What can be asked about a step's distribution.

use picosampler::{Candidate, Candidates, Chain, Request, Row, Sampler, Scaled};

use crate::rows::{RowPlan, Shape};
use crate::support::{QUARTET, assert_near, logits_of, sampler, tokens_of};

/// With a buffer smaller than most answers.
fn ask<R>(chain: Chain, logits: &[f32], ask: impl FnOnce(&mut Candidates<'_>) -> R) -> R {
    let mut sampler: Sampler<3> = Sampler::new(chain, 0).unwrap();
    sampler.sample_and(Request::new(logits), |_, candidates| ask(candidates)).unwrap()
}

fn top(candidates: &mut Candidates<'_>, count: usize) -> Vec<Candidate> {
    candidates.top(&mut vec![Candidate::default(); count]).to_vec()
}

#[test]
fn final_and_raw_probabilities_stand_side_by_side() {
    let chain = Chain::new().top_k(2).temperature(0.5).dist();
    ask(chain, &logits_of(QUARTET), |left| {
        for _ in 0..2 {
            assert_eq!((left.vocabulary(), tokens_of(left), left.get(2)), (4, vec![0, 1], None));
            assert_near(left.probability(1), 0.36);
            assert_eq!([2, 4, u32::MAX].map(|token| left.probability(token)), [0.0; 3]);
            let best = left.best().unwrap();
            assert_near(best.logit, 2.0 * 0.4f64.ln());
            assert_near(best.log_probability, 0.64f64.ln());
            assert_eq!(top(left, 9), [best, left.get(1).unwrap()]);
            assert_near(left.entropy(), 0.653_418);

            let raw = left.raw(|raw| top(raw, 9));
            assert_eq!(raw.len(), 4);
            raw.iter().zip(QUARTET).for_each(|(seen, p)| assert_near(seen.probability(), p));
            assert_near(left.raw(Candidates::entropy), 1.279_854);
        }
    });
}

#[test]
fn the_top_is_sorted_with_ties_by_id_at_any_length() {
    for shape in [Shape::Tied, Shape::Realistic, Shape::Rising] {
        let logits = RowPlan::plain(shape, 200).logits();
        let mut expected: Vec<u32> = (0..200).collect();
        expected.sort_by(|&a, &b| logits[b as usize].total_cmp(&logits[a as usize]));
        for count in [0, 1, 3, 4, 77, 200, 201] {
            let top = ask(Chain::new().greedy(), &logits, |left| top(left, count));
            let tokens: Vec<u32> = top.iter().map(|candidate| candidate.token).collect();
            assert_eq!(tokens, expected[..count.min(200)]);
        }
    }
}

#[test]
fn normalised_entropy_sees_the_soft_cap_and_nothing_else() {
    let entropy = |chain, logits: &[f32]| ask(chain, logits, |left| left.normalized_entropy());
    let greedy = Chain::new().greedy();
    assert_near(entropy(Chain::cactus(), &logits_of(QUARTET)), 0.92322);
    assert_near(entropy(greedy, &[3.0; 1000]), 1.0);
    assert_near(entropy(greedy, &[0.0, 0.0, f32::NAN, f32::NEG_INFINITY]), 0.5);
    assert_near(entropy(greedy, &[0.0, 90.0]), 0.0);
    assert_near(entropy(greedy, &logits_of([0.99, 0.01])), 0.080_793);
    assert_eq!(entropy(greedy, &[1.0]), 0.0);

    let logits = RowPlan::plain(Shape::Realistic, 20_000).logits();
    let weights: Vec<f64> =
        logits.iter().map(|&x| (9.0 * (f64::from(x) / 9.0).tanh()).exp()).collect();
    let total: f64 = weights.iter().sum();
    let nats: f64 = weights.iter().map(|weight| -weight / total * (weight / total).ln()).sum();
    let chain = Chain::new().temperature(0.3).softcap(9.0).top_k(5).softcap(1.0).dist();
    assert_near(entropy(chain, &logits), nats / 20_000f64.ln());
}

#[test]
fn a_zero_point_is_taken_off_before_the_scale() {
    let row = Row::new(&[3_i8, 9], Scaled::new(0.5).zero_point(-4));
    let best = sampler(Chain::new().greedy()).sample_and(Request::new(row), |_, left| left.best());
    assert_eq!(best.unwrap().unwrap().logit, 6.5);
}

#[test]
fn top_n_sigma_measures_the_spread_of_two_tokens() {
    // They lie two standard deviations apart.
    for (n, kept) in [(1.99, 1), (2.01, 2)] {
        let mut sampler = sampler(Chain::new().top_n_sigma(n).dist());
        assert_eq!(sampler.sample_and(Request::new(&[1.0, 5.0]), |_, left| left.count()), Ok(kept));
    }
}
