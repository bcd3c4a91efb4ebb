//! The stages that estimate, bound or skip give just what their plain arithmetic gives.

use picosampler::{Chain, F32, Finish, Request, Sampler, Stream};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::rows::{RowPlan, Shape, rows};
use crate::support::tokens_of;

const C: Chain = Chain::new();

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Slice,
    Scalar,
    /// With an operation that changes nothing, so that the row is read in batches.
    Edited,
    Stream,
}

const WAYS: [Way; 4] = [Way::Slice, Way::Scalar, Way::Edited, Way::Stream];

/// The token and the survivors, unless there are no candidates.
fn step<const CAPACITY: usize>(
    chain: Chain,
    row: &[f32],
    seed: u64,
    way: Way,
) -> Option<(u32, Vec<u32>)> {
    let mut sampler: Sampler<CAPACITY> = Sampler::new(chain, seed).unwrap();
    let report =
        |token, candidates: &mut picosampler::Candidates<'_>| (token, tokens_of(candidates));
    let fill = |first: usize, tile: &mut [f32]| tile.copy_from_slice(&row[first..][..tile.len()]);
    match way {
        Way::Slice => sampler.sample_and(Request::new(row), report),
        Way::Scalar => sampler.sample_and(Request::new(row).without_simd(), report),
        Way::Edited => sampler.sample_and(Request::new(row).mask(&|_| true), report),
        Way::Stream => sampler
            .sample_and(Request::new(Stream::new(row.len(), F32, &mut [0.0; 100], fill)), report),
    }
    .ok()
}

fn pushed(chain: Chain, row: &[f32], seed: u64) -> Option<u32> {
    let mut sampler: Sampler<64> = Sampler::new(chain, seed).unwrap();
    let mut step = sampler.begin(row.len()).ok()?;
    loop {
        while let Some(first) = step.next_needed() {
            step.push(first, &row[first..row.len().min(first + 100)]).unwrap();
        }
        if let Finish::Token(token) = step.finish().ok()? {
            return Some(token);
        }
    }
}

#[track_caller]
fn assert_as_scalar(chain: Chain, row: &[f32], seed: u64) {
    let expected = step::<64>(chain, row, seed, Way::Scalar);
    assert_eq!(pushed(chain, row, seed), expected.as_ref().map(|(token, _)| *token), "{chain:?}");
    for way in [Way::Slice, Way::Edited, Way::Stream] {
        assert!(step::<64>(chain, row, seed, way) == expected, "{way:?}, {chain:?}, seed {seed}");
    }
}

/// The candidates, best first.
fn sorted(row: &[f32]) -> Vec<(u32, f32)> {
    let mut all: Vec<_> =
        (0..).zip(row.iter().copied()).filter(|&(_, score)| score > f32::NEG_INFINITY).collect();
    all.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
    all
}

fn gap(score: f32, higher: f32, scale: f32) -> f32 {
    match score - higher {
        _ if score == higher => 0.0,
        f32::NEG_INFINITY => (score * 0.5 - higher * 0.5) * scale * 2.0,
        difference => difference * scale,
    }
}

/// `tail_free`'s running sums of curvature, in its own arithmetic but from a whole sorted row, and
/// whether they count as flat.
fn curvature(best_first: &[(u32, f32)], temperature: f32) -> (Vec<u64>, bool) {
    let (scores, scale): (Vec<f32>, _) =
        (best_first.iter().map(|c| c.1).collect(), 1.0 / temperature);
    let height = |score: &f32| libm::expf(gap(*score, scores[0], scale)) * 2_f32.powi(44);
    let heights: Vec<f32> = scores.iter().map(height).collect();
    let flat = 1e-6 * heights.iter().map(|&height| f64::from(height)).sum::<f64>() as f32;
    let slope = |at: usize| -heights[at - 1] * libm::expm1f(gap(scores[at], scores[at - 1], scale));
    let (mut sums, mut sum) = (Vec::new(), 0);
    for at in 2..scores.len() {
        sum += (slope(at - 1) - slope(at)).abs() as u64;
        sums.push(sum);
        let rest = slope(at) + 2.0 * (heights[at] - heights[scores.len() - 1]);
        if rest <= 1e-5 * sum as f32 || sum as f32 + rest <= flat {
            break;
        }
    }
    (sums, sum as f32 <= flat)
}

#[track_caller]
fn assert_tail_free(row: &[f32], temperature: f32, z: f32, ways: &[Way]) {
    let best_first = sorted(row);
    let (sums, is_flat) = curvature(&best_first, temperature);
    let share = |amount: u64| {
        ((u128::from((f64::from(z) * 2_f64.powi(64)) as u64) * u128::from(amount)) >> 64) as u64
    };
    let positions = best_first.len().saturating_sub(2);
    let kept = match sums.last() {
        Some(&total) if !is_flat => sums.partition_point(|&sum| sum <= share(total)),
        _ => share(positions as u64) as usize,
    };
    let kept = if kept.max(1) < positions { kept.max(1) } else { best_first.len() };
    let mut expected: Vec<u32> = best_first[..kept].iter().map(|c| c.0).collect();
    expected.sort();
    let chain = C.temperature(temperature).tail_free(z).greedy();
    for &way in ways {
        for got in [step::<8>(chain, row, 0, way), step::<100>(chain, row, 0, way)] {
            let got = got.map_or(Vec::new(), |(_, survivors)| survivors);
            assert!(got == expected, "{way:?}, {chain:?}: {} for {kept}", got.len());
        }
    }
}

/// Without vector loops pages are no larger than the buffer, so long rows would take minutes.
const LONGEST_WALK: usize = if cfg!(feature = "simd") { 9000 } else { 700 };

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn gumbel_chooses_as_the_scalar_path_does(
        plan in rows(),
        temperature in select(&[1.0, 0.8, 0.2, 3.0, 1e-4, 1e-35, 1e9, 1e35][..]),
        seed: u64,
    ) {
        assert_as_scalar(C.temperature(temperature).gumbel(), &plan.logits(), seed);
    }

    #[test]
    fn top_n_sigma_cuts_as_the_scalar_path_does(
        plan in rows(),
        n in select(&[1.0, 0.5, 2.0, 3.3, 1e-7, 1e30][..]),
    ) {
        assert_as_scalar(C.top_n_sigma(n).temperature(100.0).dist(), &plan.logits(), 0);
    }

    #[test]
    fn tail_free_cuts_as_a_whole_sorted_row_does(
        plan in rows(),
        temperature in select(&[1.0, 1.5, 0.3, 8.0][..]),
        z in select(&[0.0, 0.5, 0.9, 0.95, 0.999][..]),
    ) {
        let row = RowPlan { len: plan.len.min(LONGEST_WALK), ..plan }.logits();
        assert_tail_free(&row, temperature, z, &WAYS);
    }
}

#[test]
fn top_n_sigma_is_exact_when_a_logit_is_at_the_cut() {
    for (seed, offset) in (0..).zip([0.0, -8.0, -110.0, 20.0, -4.0, 3e4]) {
        let row = RowPlan { seed, offset, ..RowPlan::plain(Shape::Realistic, 700) }.logits();
        let kept = |n| step::<64>(C.top_n_sigma(n).greedy(), &row, 0, Way::Scalar).unwrap().1.len();
        for count in [2, 30, 300] {
            let (mut short, mut enough) = (1e-6_f32, 20.0_f32);
            while short.next_up() < enough {
                let middle = f32::from_bits(short.to_bits().midpoint(enough.to_bits()));
                *(if kept(middle) < count { &mut short } else { &mut enough }) = middle;
            }
            for ulps in [-100, -30, -10, -3, -2, -1, 0, 1, 2, 10, 30, 100] {
                let n = f32::from_bits(enough.to_bits().wrapping_add_signed(ulps));
                assert_as_scalar(C.top_n_sigma(n).temperature(100.0).dist(), &row, 0);
            }
        }
    }
}

#[test]
fn tail_free_is_exact_when_a_sum_is_at_the_cut() {
    let smooth = RowPlan::plain(Shape::Falling, 600).logits();
    // Pairs of ties make every second difference as large as the bound on the rest allows.
    let steps: Vec<f32> = (0..600).map(|token| (token / 2) as f32 * -0.05).collect();
    let rough = RowPlan::plain(Shape::Realistic, 600).logits();
    for row in [smooth, steps, rough] {
        let (sums, _) = curvature(&sorted(&row), 1.0);
        for at in [0, 1, 7, 14, 15, 16, 17, 60, 200, 510, 511, 512, 513] {
            let Some(&sum) = sums.get(at) else { continue };
            let z = (sum as f64 / sums[sums.len() - 1] as f64) as f32;
            for z in [z * 0.999, z.next_down(), z, z.next_up()].into_iter().filter(|&z| z < 1.0) {
                assert_tail_free(&row, 1.0, z, &[Way::Slice]);
            }
        }
    }
}
