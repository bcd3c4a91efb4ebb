//! The vector loops and their scalar twins, against the obvious.

use std::vec::Vec;
use std::{format, vec};

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{Batch, Encoding, Entries, Gate, Hint, Kernel, Key, Peaks, Sieve, Softmax};
use crate::source::{Bf16, F16, F32, Scaled};

const INFINITY: f32 = f32::INFINITY;
const EDGES: [f32; 10] = [0.0, -0.0, 1e-45, -1e-45, -1e9, f32::MIN, f32::MAX, INFINITY, 1.0, -1.0];

fn kernels() -> [Kernel; 2] {
    [Kernel::SCALAR, Kernel::fastest()]
}

fn lengths() -> impl Iterator<Item = usize> {
    let sizes = [96, 128, 224, 256, 512, 1024, 16_384, 32_768];
    (0..=70).chain(sizes.into_iter().flat_map(|size| size - 1..=size + 1))
}

fn words(len: usize) -> impl Iterator<Item = u32> {
    let mut random = SplitMix64::seed_from_u64(len as u64);
    (0..len).map(move |_| random.next_u32())
}

/// Mostly from −30 to 2, with ties, edge cases and what is no candidate.
fn score(word: u32) -> f32 {
    let rest = word >> 4;
    match word % 16 {
        0 => EDGES[rest as usize % EDGES.len()],
        1 => [f32::NAN, -f32::NAN, -INFINITY][rest as usize % 3],
        2..=5 => (rest % 4) as f32 - 2.0,
        _ => rest as f32 / (1 << 23) as f32 - 30.0,
    }
}

/// Everything that the sieve delivers from token `start` on.
fn drain<E: Encoding>(
    sieve: &Sieve<'_>,
    format: &E,
    raw: &[E::Raw],
    start: usize,
) -> Vec<(u32, f32)> {
    let (mut found, mut next) = (Vec::new(), start);
    while next < raw.len() {
        let mut batch = Batch::EMPTY;
        // Without peaks, `raw` may be a tile from the middle of a row.
        let first = if sieve.peaks.get().is_none() { start } else { 0 };
        let reached = sieve.sift(format, &raw[first..], first, next..raw.len(), &mut batch);
        assert!(reached > next);
        found.extend(batch.entries().iter_mut().map(|(id, score)| (id, *score)));
        next = reached;
    }
    found
}

fn check_sifting<E: Encoding>(format: E, encode: fn(u32) -> E::Raw) {
    check_sifting_at(lengths(), format, encode);
}

fn check_sifting_at<E: Encoding>(
    lengths: impl IntoIterator<Item = usize>,
    format: E,
    encode: fn(u32) -> E::Raw,
) {
    for len in lengths {
        let raw: Vec<E::Raw> = words(len).map(encode).collect();
        let scores: Vec<f32> = raw.iter().map(|&raw| format.score(raw)).collect();
        let present = scores.iter().copied().filter(|&score| score > -INFINITY).take(3);
        for (nth, floor) in present.chain([f32::MIN, 0.0, 1.9, INFINITY]).enumerate() {
            let start = (nth % 3 * 19).min(len);
            let all = (0..).zip(scores.iter().copied()).skip(start);
            let expected: Vec<(u32, f32)> = all.filter(|&(_, score)| score >= floor).collect();
            for kernel in kernels() {
                let mut peaks = Peaks::EMPTY;
                let has_peaks = len > 0 && kernel.find_peaks(&format, &raw, &mut peaks);
                for peaks in [None, has_peaks.then_some(&peaks)] {
                    let sieve = Sieve {
                        kernel,
                        floor,
                        gate: format.gate(floor),
                        peaks: Hint::new(peaks),
                        only: Hint::new(None),
                    };
                    let found = drain(&sieve, &format, &raw, start);
                    assert!(found == expected, "{len} logits from {start}, floor {floor}");
                }
            }
        }
    }
}

#[test]
fn sifting_delivers_exactly_the_scores_that_reach_the_floor() {
    check_sifting(F32, score);
    check_sifting(F16, |word| word as u16);
    check_sifting(Bf16, |word| (score(word).to_bits() >> 16) as u16);
    check_sifting(Scaled::new(0.3).zero_point(-7), |word| word as i8);
    check_sifting(Scaled::new(0.001), |word| word as i16);
    check_sifting(Scaled::new(1e-7).zero_point(1000), |word| word as i32);
}

#[test]
fn sifting_is_exact_where_blocks_have_to_grow() {
    // High scores are rare, so that most blocks are skipped.
    let spiky = |word: u32| if word.is_multiple_of(3000) { 2.0 } else { -1.0 - (word % 9) as f32 };
    check_sifting_at([65_536, 65_537, 140_001], F32, spiky);
}

#[test]
fn a_sparse_mask_delivers_exactly_its_own_tokens() {
    for (len, start, floor) in
        [(1, 0, -9.0), (70, 5, -9.0), (3000, 45, f32::MIN), (3000, 1000, 0.0)]
    {
        // The mask may be longer than the row.
        let mask: Vec<u32> = words(len / 32 + 3).map(|word| word & word >> 7 | 1).collect();
        let row: Vec<f32> = words(len).map(score).collect();
        let is_wanted = |&(id, score): &(u32, f32)| {
            mask[id as usize / 32] >> (id % 32) & 1 == 1 && score >= floor
        };
        let picks = super::Picks { first: start / 32, words: &mask[start / 32..] };
        let (peaks, only) = (Hint::new(None), Hint::new(Some(&picks)));
        let is_picking = only.get().is_some();
        let all = (0..).zip(row.iter().copied()).skip(start);
        let expected: Vec<_> = all
            .filter(|entry| if is_picking { is_wanted(entry) } else { entry.1 >= floor })
            .collect();
        let sieve = Sieve { kernel: Kernel::fastest(), floor, gate: F32.gate(floor), peaks, only };
        assert!(drain(&sieve, &F32, &row, start) == expected, "{len} logits from {start}");
    }
}

#[test]
fn a_guessed_floor_is_reached_by_as_many_as_wanted() {
    let (kernel, mut guesses) = (Kernel::fastest(), 0);
    for len in lengths().skip(1) {
        let mixed: Vec<f32> = words(len).map(score).collect();
        let rising: Vec<f32> = (0..len).map(|token| token as f32 - 900.0).collect();
        for row in [mixed, rising, vec![-0.0; len], vec![f32::NAN; len]] {
            let mut peaks = Peaks::EMPTY;
            let has_peaks = kernel.find_peaks(&F32, &row, &mut peaks);
            for want in [1, 2, 40, 64, 511, 513].into_iter().filter(|_| has_peaks) {
                let Some(floor) = kernel.guess_floor(&peaks, want) else { continue };
                let count = row.iter().filter(|&&score| score >= floor).count();
                assert!(count >= want && floor > -INFINITY, "{count} of {len} reach {floor}");
                guesses += 1;
            }
        }
    }
    assert_eq!(guesses > 0, kernel.0.is_some());
}

/// Tries floors at and beside the score of each of `sorted`, on the values around it and the ends.
fn check_gates<E: Encoding>(format: E, values: impl Iterator<Item = E::Raw>) {
    let mut sorted: Vec<(f32, i32)> = values.map(|raw| (format.score(raw), E::word(raw))).collect();
    sorted.retain(|&(score, _)| score > -INFINITY);
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let beside = sorted.iter().flat_map(|&(score, _)| [score.next_down(), score, score.next_up()]);
    let zero = sorted.partition_point(|&(score, _)| score < 0.0);
    for floor in beside.chain(EDGES).filter(|&floor| floor > -INFINITY) {
        let (gate, first) =
            (format.gate(floor), sorted.partition_point(|&(score, _)| score < floor));
        let places = [first, first + 1, first + 2, zero, zero + 1, sorted.len() - 1];
        for &(score, word) in
            places.iter().filter(|&&at| at >= first).filter_map(|&at| sorted.get(at))
        {
            let passes = match gate {
                Gate::SignedAtLeast(least) => word >= least,
                Gate::UnsignedAtMost(most) => word as u32 <= most,
            };
            assert!(passes, "the gate of {floor:e} drops {score:e}");
        }
    }
}

#[test]
fn a_gate_never_drops_a_wanted_value() {
    check_gates(F32, words(20_000).map(f32::from_bits).chain(EDGES));
    check_gates(F16, 0..=u16::MAX);
    check_gates(Bf16, 0..=u16::MAX);
    for scale in [1e-30, 1e-7, 0.1, 1.0, 3.3, 1e28] {
        for zero in [0, -128, 77, i32::MIN, i32::MAX] {
            check_gates(Scaled::new(scale).zero_point(zero), i8::MIN..=i8::MAX);
            check_gates(Scaled::new(scale).zero_point(zero), (i16::MIN..=i16::MAX).step_by(85));
            // Large integers round to the same score in long runs.
            let starts =
                words(9).map(|word| word as i32 >> 1).chain([i32::MIN, -150, i32::MAX - 300]);
            check_gates(Scaled::new(scale).zero_point(zero), starts.flat_map(|at| at..=at + 300));
        }
    }
}

#[test]
fn retaining_keeps_the_entries_from_a_key_up_in_order() {
    for len in lengths().filter(|&len| len < 2000) {
        let scores =
            words(len).map(score).map(|score| if score.is_nan() { -INFINITY } else { score });
        let all: Vec<(u32, f32)> = (0..).step_by(3).zip(scores).collect();
        let middle = len as u32 / 2 * 3;
        for (score, id) in [(f32::MIN, u32::MAX), (-0.0, middle), (-1.0, middle), (INFINITY, 0)] {
            let is_kept = |&(other_id, other): &(u32, f32)| (other, id) >= (score, other_id);
            let expected: Vec<_> = all.iter().copied().filter(is_kept).collect();
            for kernel in kernels() {
                let (mut ids, mut scores): (Vec<u32>, Vec<f32>) = all.iter().copied().unzip();
                let mut entries = Entries::new(&mut ids, &mut scores, len);
                kernel.retain(&mut entries, Key::new(score, id));
                let kept: Vec<_> = entries.iter_mut().map(|(id, score)| (id, *score)).collect();
                assert_eq!(kept, expected);
            }
        }
    }
}

#[test]
fn weights_and_sums_are_the_same_on_every_kernel() {
    let softmaxes =
        [(2.0, 1.0), (2.0, 0.03), (0.0, 1e29), (1.0, 1e35), (f32::MAX, 1e-38), (INFINITY, 1.0)];
    for (len, (max, scale)) in lengths().flat_map(|len| softmaxes.map(|softmax| (len, softmax))) {
        let softmax = Softmax::new(max, scale);
        let scores: Vec<f32> = words(len).map(|word| score(word).max(f32::MIN).min(max)).collect();
        let expected: Vec<u32> = scores.iter().map(|&score| softmax.weight(score)).collect();
        let mass: u64 = expected.iter().copied().map(u64::from).sum();
        let case = format!("{len} scores up to {max}, times {scale}");
        for kernel in kernels() {
            let mut weights = vec![1; len];
            let weighed = kernel.weights(&softmax, &scores, &mut weights);
            assert!(weights[..weighed] == expected[..weighed], "{case}");
            let can_weigh = kernel.is_vector() && softmax.factor().is_some();
            assert!(!can_weigh || len - weighed < 8, "{case}");
            let sums = kernel.sums(&softmax, &scores);
            assert_eq!((kernel.mass(&softmax, &scores), sums.mass), (mass, mass), "{case}");
            assert_eq!(sums, Kernel::SCALAR.sums(&softmax, &scores), "{case}");
        }
    }
}

#[test]
fn a_weight_is_the_exponential_to_one_part_in_100_000() {
    for (max, scale) in [(0.0, 1.0), (-100.0, 1.25), (17.0, 0.1), (1e-33, 1e35), (3e38, 1e-37)] {
        let softmax = Softmax::new(max, scale);
        for step in 0..100_000 {
            let score = (f64::from(max) - f64::from(step) * 3e-4 / f64::from(scale)) as f32;
            let gap = (f64::from(score) - f64::from(max)) * f64::from(scale);
            let (exact, weight) = (f64::from(Softmax::UNIT) * gap.exp(), softmax.weight(score));
            assert!(
                (f64::from(weight) - exact).abs() <= 1.0 + exact * 1e-5,
                "{weight} for {exact}"
            );
            assert!(weight == 0 || gap > Softmax::WEIGHTLESS.into());
        }
    }
}

#[test]
fn a_gap_is_right_where_the_difference_of_the_scores_overflows() {
    let gap = Softmax::new(3e38, 1e-37).gap(-2e38);
    assert!((gap + 50.0).abs() < 1e-4, "{gap}");
}

#[test]
fn a_floor_is_the_lowest_score_with_its_gap() {
    // The last two overflow on the way.
    let softmaxes =
        [(0.0, 1.0), (7.3, 0.37), (-100.0, 11.0), (3e4, 1.0), (3e38, 2e-38), (2e38, 3e-38)];
    for (max, scale) in softmaxes {
        let softmax = Softmax::new(max, scale);
        for gap in (0..200).map(|step| step as f32 * -0.06) {
            let floor = softmax.floor_at(gap);
            let exact = f64::from(max) + f64::from(gap) / f64::from(scale);
            let slack = f64::from(f32::EPSILON) * 2.0 * exact.abs().max(max.abs().into());
            assert!((f64::from(floor) - exact).abs() <= slack, "{floor} for {exact}");
            assert!(
                max != 3e4 || softmax.gap(floor) >= gap && softmax.gap(floor.next_down()) < gap
            );
        }
    }
    assert_eq!(Softmax::new(0.0, 1e-38).floor_at(-20.0), f32::MIN);
    assert_eq!(Softmax::new(INFINITY, 1e-38).floor_at(-20.0), INFINITY);
}

#[test]
fn a_long_run_of_the_largest_weights_overflows_no_lane() {
    let (softmax, scores) = (Softmax::new(0.0, 1.0), vec![0.0; 300_000]);
    assert_eq!(Kernel::fastest().mass(&softmax, &scores), 300_000 * u64::from(softmax.weight(0.0)));
}

#[test]
fn a_split_keeps_just_the_best_that_are_needed() {
    let (kernel, softmax) = (Kernel::fastest(), Softmax::new(0.0, 1.0));
    let scores: Vec<f32> = (0..41).map(|nth| (nth * 7 % 41) as f32 / -8.0).collect();
    let above = |floor: f32| scores.iter().filter(|&&score| score >= floor).count();
    let mut mass = 0;
    for count in 1..scores.len() {
        let least_need = mass + 1;
        mass += u64::from(softmax.weight((count - 1) as f32 / -8.0));
        for (softmax, need) in
            [(None, count as u64), (Some(&softmax), least_need), (Some(&softmax), mass)]
        {
            let kept = kernel.split(&scores, softmax, need).map(|(floor, _)| above(floor));
            assert_eq!(kept, kernel.is_vector().then_some(count), "{need}");
        }
    }
}
