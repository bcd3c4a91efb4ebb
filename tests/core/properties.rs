//! Random chains on hard rows, judged by the oracle.

use std::cell::RefCell;

use picosampler::{Candidate, Candidates, Chain, Observer, Request, Stage};
use proptest::test_runner::TestCaseError;

use crate::case::{Case, Op, STEPS, for_plans, slices};
use crate::oracle::{Oracle, Seen, Tally, Verdict};
use crate::rows::hash;
use crate::support::{sampler, survivors};

#[derive(Default)]
pub struct Views(pub Vec<Vec<Candidate>>);

impl Observer for Views {
    fn prepared(&mut self, candidates: &mut Candidates<'_>) {
        let mut view = Vec::new();
        candidates.for_each(|candidate| view.push(candidate));
        assert_eq!(candidates.count(), view.len());
        self.0.push(view);
    }

    fn stage(&mut self, _: usize, _: &Stage, survivors: &mut Candidates<'_>) {
        self.prepared(survivors);
    }
}

pub fn watch<const CAPACITY: usize>(case: &Case) -> Vec<Seen> {
    let (mut sampler, breakers) = (case.sampler::<CAPACITY>(), slices(&case.lent_breakers));
    let step = |step| {
        let (mut views, mut draws) = (Views::default(), Vec::new());
        let mut draw = || {
            let draw = hash(case.seed.rotate_left(17), step * 100 + draws.len());
            draws.push(draw);
            draw
        };
        let request = case.request(&case.logits, &breakers);
        let result = sampler.sample_with(request.observer(&mut views).generator(&mut draw));
        sampler.accept_all(result.ok().as_slice()).unwrap();
        Seen { views: views.0, draws, result }
    };
    (0..STEPS).map(step).collect()
}

pub fn judge(case: &Case, steps: &[Seen], tally: &mut Tally) -> Verdict {
    let mut oracle = Oracle::new(case, tally);
    for (step, seen) in steps.iter().enumerate() {
        oracle.step(seen).map_err(|why| format!("step {step}, {why}"))?;
        if oracle.is_lost {
            break;
        }
    }
    Ok(())
}

fn agrees_with_the_oracle<const CAPACITY: usize>(cases: u32) {
    let tally = RefCell::default();
    for_plans(CAPACITY as u64, cases, |plan| {
        let case = plan.case();
        judge(&case, &watch::<CAPACITY>(&case), &mut tally.borrow_mut())
            .map_err(TestCaseError::fail)
    });
    let tally: Tally = tally.into_inner();
    println!("{tally:?}");
    assert!(tally.inconclusive * 20 < tally.stages, "{tally:?}");
    assert!(tally.loose_cuts * 5 < tally.cuts && tally.cuts * 5 > tally.stages, "{tally:?}");
    assert!(tally.forced > 10, "{tally:?}");
    assert!(tally.errors > 0 && tally.errors * 5 < tally.tokens, "{tally:?}");
}

#[test]
fn a_small_buffer_agrees_with_the_oracle() {
    agrees_with_the_oracle::<8>(500);
}

#[test]
fn a_medium_buffer_agrees_with_the_oracle() {
    agrees_with_the_oracle::<64>(500);
}

#[test]
fn a_large_buffer_agrees_with_the_oracle() {
    agrees_with_the_oracle::<1024>(500);
}

#[test]
fn the_oracle_notices_a_value_that_is_slightly_off() {
    use Op::*;
    let run = |op: Op| {
        let is_selector = matches!(op, Mirostat(..) | Mirostat2(..) | Adaptive(..));
        let ops = if is_selector { vec![TopK(900), op] } else { vec![op, Dist] };
        let logits = (0..3000).map(|token| -(token as f32 + 1.0).ln()).collect();
        Case { logits, ops, prompt: vec![0, 1, 2, 0, 1], ..Case::default() }
    };
    for (op, other) in [
        (Softcap(30.0), Softcap(30.01)),
        (Penalties(8, 1.1, 0.1, 0.0), Penalties(8, 1.1, 0.1001, 0.0)),
        (Dry(0.8, 1.75, 2, 8), Dry(0.8001, 1.75, 2, 8)),
        (Ngram(3, 8), Ngram(4, 8)),
        (Temperature(0.8), Temperature(0.8001)),
        (Dynamic(0.8, 0.3, 1.0), Dynamic(0.8, 0.3, 1.002)),
        (Smoothing(0.3, 1.5), Smoothing(0.3, 1.501)),
        (Sigma(7.0), Sigma(7.002)),
        (TopH(0.9), TopH(0.905)),
        (TopK(40), TopK(41)),
        (TailFree(0.999, 0), TailFree(0.9995, 0)),
        (Typical(0.97, 0), Typical(0.9704, 0)),
        (TopP(0.9, 0), TopP(0.9004, 0)),
        (MinP(0.001, 0), MinP(0.001_002, 0)),
        (TopA(0.005, 0), TopA(0.005_01, 0)),
        (Epsilon(1e-4, 0), Epsilon(1.002e-4, 0)),
        (Eta(3e-4, 0), Eta(3.01e-4, 0)),
        (Xtc(1.0, 1e-4, 0), Xtc(1.0, 1.002e-4, 0)),
        (Mirostat(5.0, 0.1, 100), Mirostat(5.01, 0.1, 100)),
        (Mirostat2(6.0, 0.1), Mirostat2(6.005, 0.1)),
        (Adaptive(0.3, 0.9), Adaptive(0.31, 0.9)),
    ] {
        let steps = watch::<64>(&run(op));
        assert_eq!(judge(&run(op), &steps, &mut Tally::default()), Ok(()));
        assert!(judge(&run(other), &steps, &mut Tally::default()).is_err(), "{other:?}");
    }
}

#[test]
fn typical_fills_min_keep_with_the_best_when_distances_overflow() {
    let mut sampler = sampler(Chain::new().temperature(1e-38).typical(0.5).min_keep(2).dist());
    assert_eq!(survivors(&mut sampler, Request::new(&[0.0, 10.0, 20.0, 30.0])), [2, 3]);
}
