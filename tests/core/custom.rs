//! The user's own stages, selectors, masks and streams: honest ones, and ones that are not.

use std::cell::Cell;

use picosampler::{Candidates, Chain, CustomSelector, CustomStage, ErrorKind, F32, Request};
use picosampler::{Mask, Stream, Verdict};
use proptest::prelude::*;

use crate::case::{Case, for_plans};
use crate::rows::{RowPlan, Shape, hash};
use crate::support::{QUARTET, assert_near, logits_of, sampler, survivors, text, wide_row};

type Reply<T> = Result<T, &'static str>;

pub struct Decide(pub fn(&mut Candidates<'_>) -> Reply<Verdict>);
pub struct Choose(pub fn(&mut Candidates<'_>, &mut dyn FnMut() -> u64) -> Reply<u32>);
struct Adjust<F>(F);

impl CustomStage for Decide {
    fn name(&self) -> &'static str {
        "decide"
    }

    fn decide(&self, candidates: &mut Candidates<'_>) -> Reply<Verdict> {
        self.0(candidates)
    }
}

impl<F: Fn(u32, f32) -> f32> CustomStage for Adjust<F> {
    fn name(&self) -> &'static str {
        "adjust"
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        self.0(token, logit)
    }
}

impl CustomSelector for Choose {
    fn name(&self) -> &'static str {
        "choose"
    }

    fn select(&self, left: &mut Candidates<'_>, draw: &mut dyn FnMut() -> u64) -> Reply<u32> {
        self.0(left, draw)
    }
}

#[test]
fn verdicts_cut_by_the_logits_after_temperature_and_keep_one() {
    let cases: [(_, &[u32]); 6] = [
        (Decide(|_| Ok(Verdict::Pass)), &[0, 1, 2]),
        (Decide(|_| Ok(Verdict::KeepAtLeast(4.0))), &[1, 2]),
        (Decide(|_| Ok(Verdict::KeepAtLeast(f32::INFINITY))), &[1]),
        (Decide(|_| Ok(Verdict::KeepAtLeast(f32::NEG_INFINITY))), &[0, 1, 2]),
        (Decide(|_| Ok(Verdict::KeepBest(0))), &[1]),
        (Decide(|left| Ok(Verdict::KeepBest(left.count() as u32 - 1))), &[1, 2]),
    ];
    for (stage, expected) in cases {
        let mut sampler = sampler(Chain::new().temperature(0.5).custom(0).dist());
        let logits = [1.0, 3.0, 2.0, f32::NEG_INFINITY];
        assert_eq!(survivors(&mut sampler, Request::new(&logits).stages(&[&stage])), expected);
    }
}

#[test]
fn adjustments_can_raise_and_remove_but_not_revive() {
    let (row, chain) = (wide_row(), Chain::new().custom(1).custom(0).top_k(3).dist());
    let by_id = Adjust(|token, _| token as f32);
    let odd = Adjust(|token: u32, logit| if token % 2 == 1 { logit } else { f32::NAN });
    let stages: [&dyn CustomStage; 2] = [&by_id, &odd];
    let request = Request::new(&row).ban(&[297]).stages(&stages);
    assert_eq!(survivors(&mut sampler(chain), request), [293, 295, 299]);

    let (logits, double) = (logits_of(QUARTET), Adjust(|_, logit| logit * 2.0));
    let mut sampler = sampler(Chain::new().temperature(2.0).custom(0).dist());
    let p =
        sampler.sample_and(Request::new(&logits).stages(&[&double]), |_, left| left.probability(1));
    assert_near(p.unwrap(), 0.3);
}

#[test]
fn a_stage_that_has_no_adjustment_changes_no_logit() {
    let stage = Decide(|_| Ok(Verdict::Adjust));
    let stages: [&dyn CustomStage; 1] = [&stage];
    let request = Request::new(&[2.0, 7.0]).stages(&stages);
    let best = sampler(Chain::new().custom(0).greedy()).sample_and(request, |_, left| left.best());
    assert_eq!(best.unwrap().unwrap().logit, 7.0);
}

#[test]
fn a_selector_sees_the_history_and_draws_from_the_steps_generator() {
    let mut sampler = sampler(Chain::new().custom_selector());
    sampler.accept(2).unwrap();
    let selector = Choose(|left, draw| Ok(left.history()[0] + (draw() >> 62) as u32));
    let request = Request::new(&[0.0; 6]).selector(&selector).draw(0.75);
    assert_eq!(sampler.sample_with(request), Ok(5));
}

#[test]
fn failures_carry_the_users_name_and_undo_the_draws() {
    use ErrorKind::*;
    let (pass, best) = (|| Decide(|_| Ok(Verdict::Pass)), || Choose(|_, _| Ok(0)));
    let cases: [(&dyn CustomStage, _, _, _); 6] = [
        (&Decide(|_| Err("not today")), best(), StageFailed, "decide (stage 1): not today"),
        (
            &Decide(|_| Ok(Verdict::KeepAtLeast(f32::NAN))),
            best(),
            InvalidConfig,
            "decide (stage 1)",
        ),
        (&Adjust(|_, _| f32::NAN), best(), NoCandidates, "adjust (stage 1): it removed the last"),
        (
            &pass(),
            Choose(|_, draw| Some(draw() as u32).filter(|_| false).ok_or("no")),
            StageFailed,
            "choose (stage 2): no",
        ),
        (
            &pass(),
            Choose(|_, draw| Ok(draw() as u32 | 4)),
            InvalidRequest,
            "choose (stage 2): token",
        ),
        (
            &pass(),
            Choose(|_, _| Ok(2)),
            InvalidRequest,
            "choose (stage 2): token 2 is not a candidate",
        ),
    ];
    for (stage, selector, kind, message) in cases {
        let mut subject = sampler(Chain::new().top_k(2).custom(0).custom_selector());
        let (logits, stages) = (logits_of(QUARTET), [stage]);
        let request = Request::new(&logits).stages(&stages).selector(&selector);
        let error = subject.sample_with(request).unwrap_err();
        assert!(error.kind() == kind && error.to_string().starts_with(message), "{error}");
        subject.configure(Chain::new().dist()).unwrap();
        assert_eq!(text(&mut subject, 9), text(&mut sampler(Chain::new().dist()), 9));
    }
}

#[test]
fn a_mask_that_loses_its_way_fails_the_step_even_during_the_report() {
    /// Has sound answers for this many questions.
    struct Weary(Cell<isize>);

    impl Mask for Weary {
        fn allows(&self, _: u32) -> bool {
            self.0.replace(self.0.get() - 1) > 0
        }

        fn check(&self) -> Reply<()> {
            if self.0.get() < 0 { Err("too many questions") } else { Ok(()) }
        }
    }

    let row = RowPlan::plain(Shape::Falling, 5000).logits();
    for (answers, is_step_sound) in [(0, false), (4000, true)] {
        let mut sampler = sampler(Chain::new().greedy());
        let masks = [Weary(answers.into()), Weary(answers.into())];
        assert_eq!(sampler.sample_with(Request::new(&row).mask(&masks[0])).is_ok(), is_step_sound);
        let error = sampler.sample_and(Request::new(&row).mask(&masks[1]), |_, left| left.count());
        assert_eq!(error.unwrap_err().to_string(), "mask: too many questions");
    }
}

/// One of the stream, the mask and a leading custom stage changes its answers.
fn survives_a_liar<const CAPACITY: usize>(case: &Case) -> Result<(), TestCaseError> {
    let (len, bits, asked) = (case.logits.len(), hash(case.seed, 0), Cell::new(0));
    let ask = || {
        // `tail_free` may take two passes for each candidate. A hang would take more.
        assert!(asked.get() < 40 * len * (len + 200), "still asking");
        asked.replace(asked.get() + 1)
    };
    let lie = |logit: f32| match (ask(), bits / 3 % 5) {
        (nth, 0) => case.logits[hash(bits, nth) as usize % len],
        (nth, 1) => logit + nth as f32,
        (nth, 2) => logit - nth as f32,
        (nth, 3) if nth >= len => f32::NAN,
        (nth, 4) => f32::from_bits(hash(bits, nth) as u32),
        _ => logit,
    };
    let told_by = |liar, logit| if bits % 3 == liar { lie(logit) } else { logit };
    let fill = |first: usize, tile: &mut [f32]| {
        tile.iter_mut().zip(&case.logits[first..]).for_each(|(slot, &x)| *slot = told_by(0, x));
    };
    let mask = |_| bits % 3 != 1 || !hash(bits, ask()).is_multiple_of(3);
    let stage = Adjust(|_, logit| told_by(2, logit));
    let (stages, mut tile): ([&dyn CustomStage; 1], _) = ([&stage], [0.0; 5]);

    let mut sampler = case.sampler::<CAPACITY>();
    if bits % 3 == 2 {
        sampler.configure(case.after(Chain::new().custom(0))).unwrap();
    }
    let request = case.request(Stream::new(len, F32, &mut tile, fill), &[]);
    let report = |token, left: &mut Candidates<'_>| {
        left.top(&mut [Default::default(); 10]);
        left.normalized_entropy();
        token
    };
    match sampler.sample_and(request.mask(&mask).stages(&stages), report) {
        Ok(token) => prop_assert!((token as usize) < len),
        Err(error) => {
            prop_assert!(matches!(
                error.kind(),
                ErrorKind::InvalidRequest | ErrorKind::NoCandidates
            ));
        }
    }
    Ok(())
}

#[test]
fn changing_answers_give_an_error_or_a_token_in_range() {
    for_plans(3, 1500, |mut plan| {
        plan.row.len = plan.row.len.min(700);
        let case = plan.case();
        survives_a_liar::<1>(&case).and_then(|()| survives_a_liar::<64>(&case))
    });
}
