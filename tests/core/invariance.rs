//! One seed, one text: nothing about how the logits are stored or read may change a token.

use half::{bf16, f16};
use picosampler::{Bf16, Candidate, Chain, Error, F16, F32, Format, Logits, Request, Row};
use picosampler::{Sampler, Scaled, Stream};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::case::{Case, STEPS, for_plans, slices};
use crate::properties::Views;
use crate::rows::hash;

#[derive(Clone, Copy, Debug, Default)]
struct Way {
    /// The length of a stream's tile; 0 for a slice.
    tile: usize,
    is_scalar: bool,
    is_observed: bool,
}

/// Each step's token, and if reported, its count of candidates and the bits of its probability.
type Text = Vec<Result<(u32, Option<(usize, u32)>), Error>>;

fn tokens(text: &Text) -> Vec<Result<u32, Error>> {
    text.iter().map(|step| step.map(|(token, _)| token)).collect()
}

fn write<const CAPACITY: usize, F: Format>(
    case: &Case,
    (raw, format): (&[F::Raw], F),
    way: Way,
    is_reported: bool,
) -> Text {
    fn adapt<'a, L: Logits>(
        request: Request<'a, L>,
        way: Way,
        views: &'a mut Views,
    ) -> Request<'a, L> {
        let request = if way.is_scalar { request.without_simd() } else { request };
        if way.is_observed { request.observer(views) } else { request }
    }
    let (mut sampler, breakers) = (case.sampler::<CAPACITY>(), slices(&case.lent_breakers));
    let size = case.logits.len();
    let step = |_| {
        let (mut tile, mut views) = (vec![raw[0]; way.tile], Views::default());
        let fill = |first: usize, tile: &mut [F::Raw]| {
            tile.copy_from_slice(&raw[first..first + tile.len()]);
        };
        let report = |token, candidates: &mut picosampler::Candidates<'_>| {
            let mut ask = || (candidates.count(), candidates.probability(token).to_bits());
            (token, is_reported.then(&mut ask))
        };
        let result = if way.tile == 0 {
            let request = case.request(Row::new(raw, format), &breakers).vocabulary(size);
            sampler.sample_and(adapt(request, way, &mut views), report)
        } else {
            let request = case.request(Stream::new(raw.len(), format, &mut tile, fill), &breakers);
            sampler.sample_and(adapt(request.vocabulary(size), way, &mut views), report)
        };
        sampler.accept_all(result.ok().map(|(token, _)| token).as_slice()).unwrap();
        result
    };
    (0..STEPS).map(step).collect()
}

fn some_way(seed: u64, nth: usize) -> Way {
    let bits = hash(seed, nth);
    let tile = [0, 0, 0, 0, 1, 7, 33, 64, 257, 5000][(bits >> 8) as usize % 10];
    Way { tile, is_scalar: bits.is_multiple_of(4), is_observed: (bits >> 2).is_multiple_of(8) }
}

#[test]
fn capacity_source_kernel_observer_reports_and_padding_change_nothing() {
    for_plans(1, 900, |plan| {
        let case = plan.case();
        let padded = [&case.logits[..], &[f32::INFINITY, 1e9, f32::NAN, 50.0].repeat(10)].concat();
        let (row, padded) = ((&case.logits[..], F32), (&padded[..], F32));
        // The oracle judges observed runs.
        let expected =
            write::<64, _>(&case, row, Way { is_observed: true, ..Way::default() }, true);
        let plain = write::<64, _>(&case, row, Way::default(), false);
        prop_assert_eq!(tokens(&plain), tokens(&expected));
        let writers = [write::<1, F32>, write::<8, F32>, write::<64, F32>, write::<1024, F32>];
        for (nth, write) in writers.into_iter().enumerate() {
            let way = some_way(case.seed, nth);
            let row = if hash(!case.seed, nth).is_multiple_of(2) { row } else { padded };
            prop_assert_eq!(&write(&case, row, way, true), &expected, "writer {}, {:?}", nth, way);
        }
        Ok(())
    });
}

fn same_as_f32<F: Format>(
    mut case: Case,
    format: F,
    encode: impl Fn(f32) -> F::Raw,
    decode: impl Fn(F::Raw) -> f32,
) -> TestCaseResult {
    let raw: Vec<F::Raw> = case.logits.iter().map(|&logit| encode(logit)).collect();
    case.logits = raw.iter().map(|&raw| decode(raw)).collect();
    let expected = write::<64, _>(&case, (&case.logits, F32), Way::default(), true);
    for way in [Way::default(), some_way(case.seed, 0)] {
        prop_assert_eq!(&write::<64, _>(&case, (&raw, format), way, true), &expected, "{:?}", way);
    }
    Ok(())
}

#[test]
fn every_format_gives_the_tokens_of_its_values_as_f32() {
    for_plans(2, 700, |plan| {
        let (case, bits) = (plan.case(), hash(plan.row.seed, 99) as usize);
        let zero = [0, 0, 17, -128][bits / 5 % 4];
        macro_rules! integers {
            ($type:ty, $scales:expr) => {{
                let scale: f32 = $scales[bits / 20 % 3];
                let format = Scaled::<$type>::new(scale).zero_point(zero);
                let decode = |raw| i32::from(raw).saturating_sub(zero) as f32 * scale;
                same_as_f32(case, format, |x| (x / scale + zero as f32) as $type, decode)
            }};
        }
        match bits % 5 {
            0 => same_as_f32(
                case,
                F16,
                |x| f16::from_f32(x).to_bits(),
                |raw| f16::from_bits(raw).into(),
            ),
            1 => same_as_f32(
                case,
                Bf16,
                |x| bf16::from_f32(x).to_bits(),
                |raw| bf16::from_bits(raw).into(),
            ),
            2 => integers!(i8, [0.125, 0.3, 1.0]),
            3 => integers!(i16, [0.001, 0.0625, 1.1]),
            _ => integers!(i32, [1e-7, 1e-3, 1e-30]),
        }
    });
}

#[test]
fn every_16_bit_pattern_has_its_value() {
    fn check<F: Format<Raw = u16>>(format: F, decode: fn(u16) -> f32) {
        let raw: Vec<u16> = (0..=u16::MAX).collect();
        let values = (0..).zip(raw.iter().map(|&raw| decode(raw)));
        let expected: Vec<(u32, f32)> = values.filter(|&(_, x)| x > f32::NEG_INFINITY).collect();
        let request = || Request::new(Row::new(&raw, format));
        let mut sampler: Sampler = Sampler::new(Chain::new().greedy(), 0).unwrap();
        for request in [request(), request().without_simd()] {
            let mut seen = Vec::new();
            let visit = |Candidate { token, logit, .. }| seen.push((token, logit));
            sampler.sample_and(request, |_, candidates| candidates.for_each(visit)).unwrap();
            assert!(seen == expected);
        }
    }
    check(F16, |raw| f16::from_bits(raw).into());
    check(Bf16, |raw| bf16::from_bits(raw).into());
}
