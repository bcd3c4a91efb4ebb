//! Logits that arrive once, and streams that fail.

use std::cell::Cell;
use std::ops::Range;

use picosampler::{Bf16, Candidates, Chain, CustomStage, Draft, Error, ErrorKind, F32, Finish};
use picosampler::{
    Mask, Observer, Request, Row, Sampler, Scaled, Stream, Tiles, TryStream, Verdict,
};
use proptest::prelude::*;

use crate::case::{Case, STEPS, for_plans, slices};
use crate::rows::{RowPlan, Shape, hash};
use crate::support::{each_stage, sampler, wide_row};

const C: Chain = Chain::new();

/// The token, and where each tile that was pushed starts, pass by pass.
fn push_all<const CAPACITY: usize, const HISTORY: usize, const LISTS: usize>(
    sampler: &mut Sampler<CAPACITY, HISTORY, LISTS>,
    request: Request<'_, Tiles>,
    row: &[f32],
    tile: usize,
) -> Result<(u32, Vec<Vec<usize>>), Error> {
    let (mut step, mut passes) = (sampler.begin_with(request)?, Vec::new());
    loop {
        let mut firsts = Vec::new();
        while let Some(first) = step.next_needed().map(|needed| needed / tile * tile) {
            step.push(first, &row[first..row.len().min(first + tile)])?;
            firsts.push(first);
        }
        passes.push(firsts);
        match step.finish()? {
            Finish::Token(token) => return Ok((token, passes)),
            _ => assert!(!step.is_one_pass() && passes.len() < 200, "{} passes", passes.len()),
        }
    }
}

fn agrees_with_a_slice<const CAPACITY: usize>(
    case: &Case,
    tile: usize,
) -> Result<usize, TestCaseError> {
    let (mut pulled, mut pushed) = (case.sampler::<CAPACITY>(), case.sampler::<CAPACITY>());
    let (breakers, row, mut most_passes) = (slices(&case.lent_breakers), &case.logits, 0);
    for _ in 0..STEPS {
        let expected = pulled.sample_with(case.request(row, &breakers));
        let request = case.lend_to(Request::pushed(row.len()), &breakers);
        match (push_all(&mut pushed, request, row, tile), expected) {
            (Err(error), _) if error.to_string().contains("needs a top_k") => break,
            (Ok((token, passes)), Ok(expected)) => {
                prop_assert_eq!(token, expected);
                most_passes = most_passes.max(passes.len());
                pulled.accept(token).and(pushed.accept(token)).unwrap();
            }
            // Tiles that a mask rules out are taken to hold candidates.
            (Err(error), Err(expected)) if error.stage() == Some("mask") => {
                prop_assert_eq!(error.kind(), expected.kind())
            }
            (got, expected) => prop_assert_eq!(got.map(|(token, _)| token), expected),
        }
    }
    Ok(most_passes)
}

#[test]
fn a_pushed_step_gives_the_token_of_a_slice() {
    let (once, again) = (Cell::new(0), Cell::new(0));
    for_plans(11, 700, |plan| {
        let case = plan.case();
        let checks =
            [agrees_with_a_slice::<1>, agrees_with_a_slice::<8>, agrees_with_a_slice::<64>];
        for (nth, check) in checks.into_iter().enumerate() {
            let tile = [3, 32, 33, 500, 5000][hash(case.seed, nth) as usize % 5];
            match check(&case, tile)? {
                0 => {}
                1 => once.set(once.get() + 1),
                _ => again.set(again.get() + 1),
            }
        }
        Ok(())
    });
    assert!(once.get() > 300 && again.get() > 300, "{once:?} and {again:?}");
}

#[test]
fn a_step_takes_no_draw_twice_however_many_passes_it_needs() {
    let row = RowPlan::plain(Shape::Realistic, 3000).logits();
    let chain = C.xtc(1.0, 0.01).top_p(0.99).xtc(1.0, 0.001).mirostat_v2(9.0, 0.1);
    let (mut pulls, mut pushes) = (0, 0);
    let counted = |count: &mut usize| {
        *count += 1;
        hash(5, *count)
    };
    let expected =
        sampler(chain).sample_with(Request::new(&row).generator(&mut || counted(&mut pulls)));
    let mut generator = || counted(&mut pushes);
    let request = Request::pushed(row.len()).generator(&mut generator);
    let (token, passes) = push_all(&mut sampler(chain), request, &row, 64).unwrap();
    assert!(passes.len() > 6);
    assert_eq!((Ok(token), pushes, pulls), (expected, 3, 3));
}

#[test]
fn a_chain_says_beforehand_whether_one_pass_is_sure() {
    let is_sure = |chain| Sampler::<64>::new(chain, 0).unwrap().is_one_pass();
    let edits = C.logit_bias().penalties(64, 1.1, 0.0, 0.0).top_p(1.0).temperature(0.7);
    for chain in [edits.greedy(), edits.gumbel(), edits.top_k(64).tail_free(0.9).dist()] {
        assert!(is_sure(chain), "{chain:?}");
    }
    assert!(is_sure(Chain::llama_cpp()) && is_sure(C.temperature(0.0).top_p(0.9).dist()));
    for chain in [C.dist(), C.top_k(65).dist(), C.min_p(0.1).greedy(), C.tail_free(0.9).greedy()] {
        assert!(!is_sure(chain), "{chain:?}");
    }
    let mut sampler = sampler(Chain::llama_cpp());
    assert!(sampler.begin(1000).unwrap().is_one_pass());
    assert!(!sampler.begin_with(Request::pushed(1000).top_k(0)).unwrap().is_one_pass());
}

#[test]
fn every_stage_can_be_pushed_behind_a_top_k_and_most_without() {
    let row = wide_row();
    let mut refused = Vec::new();
    for chain in each_stage() {
        let pushed = push_all(&mut sampler(chain), Request::pushed(row.len()), &row, 32);
        match pushed {
            Ok((token, _)) => assert_eq!(Ok(token), sampler(chain).sample(&row)),
            Err(error) => refused.extend(error.stage()),
        }
    }
    assert!(refused.iter().all(|name| ["tail_free", "top_h", "mirostat"].contains(name)));
    assert!(refused.contains(&"mirostat"));

    let (draft, chain) = (Draft::certain(7), C.top_k(100).tail_free(0.9).mirostat(5.0, 0.1, 100));
    let pushed = push_all(&mut sampler(chain), Request::pushed(300).draft(&draft), &row, 32);
    assert_eq!(Ok(pushed.unwrap().0), sampler(chain).sample_with(Request::new(&row).draft(&draft)));
    let error = sampler(C.dist()).begin_with(Request::pushed(300).draft(&draft)).unwrap_err();
    assert!(error.to_string().contains("top_k of at most 128"), "{error}");
}

#[test]
fn what_would_read_the_row_by_itself_is_refused() {
    struct Nosy;
    impl Observer for Nosy {}
    impl CustomStage for Nosy {
        fn name(&self) -> &'static str {
            "nosy"
        }

        fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
            Ok(Verdict::KeepBest(candidates.raw(|raw| raw.count()) as u32))
        }
    }
    let mut sampler = sampler(C.top_k(5).custom(0).dist());
    let observed = sampler.begin_with(Request::pushed(300).observer(&mut Nosy)).unwrap_err();
    let request = Request::pushed(300).stages(&[&Nosy]);
    let nosy = push_all(&mut sampler, request, &wide_row(), 32).unwrap_err();
    for error in [observed, nosy] {
        assert!(error.to_string().contains("cannot show the row"), "{error}");
    }
    assert_eq!(nosy.stage(), Some("nosy"));
}

#[test]
fn tiles_that_a_mask_rules_out_are_not_needed() {
    struct Listed(&'static [u32]);
    impl Mask for Listed {
        fn allows(&self, token: u32) -> bool {
            self.0.contains(&token)
        }

        fn next_run(&self, from: u32) -> Range<u32> {
            let next = self.0.iter().copied().find(|&token| token >= from).unwrap_or(u32::MAX);
            next..next.saturating_add(1)
        }
    }
    let (row, mask) = (RowPlan::plain(Shape::Rising, 4096).logits(), Listed(&[127, 128, 2242]));
    let mut words = [0; 128];
    (words[3], words[4], words[70]) = (1 << 31, 1, 0b100);
    let expected = sampler(C.dist()).sample_with(Request::new(&row).allow(&words)).unwrap();
    for request in [Request::pushed(4096).allow(&words), Request::pushed(4096).mask(&mask)] {
        let pushed = push_all(&mut sampler(C.dist()), request, &row, 32);
        assert_eq!(pushed, Ok((expected, vec![vec![96, 128, 2240]])));
    }
    let (mut asked, mut tile) = (Vec::new(), [0.0; 32]);
    let fill = |first: usize, tile: &mut [f32]| {
        asked.push(first);
        tile.copy_from_slice(&row[first..first + 32]);
    };
    let request = Request::new(Stream::new(4096, F32, &mut tile, fill)).mask(&mask);
    assert_eq!(sampler(C.dist()).sample_with(request), Ok(expected));
    assert_eq!(asked, [96, 128, 2240]);

    let nothing =
        push_all(&mut sampler(C.dist()), Request::pushed(4096).mask(&Listed(&[])), &row, 32);
    assert_eq!(nothing.unwrap_err().stage(), Some("mask"));
}

#[test]
fn tiles_may_differ_in_length_and_format() {
    let mut sampler = sampler(C.top_k(1).dist());
    let mut step = sampler.begin(7).unwrap();
    step.push(0, &[1.0, 2.0]).unwrap();
    step.push(2, Row::new(&[0x4040], Bf16)).unwrap();
    step.push(3, Row::new(&[9i8, 13], Scaled::new(0.25))).unwrap();
    step.push(5, Row::new(&[31i16, -4], Scaled::new(0.1))).unwrap();
    assert_eq!(step.finish(), Ok(Finish::Token(4)));
}

#[test]
fn a_wrong_tile_is_refused_and_the_step_goes_on() {
    let (row, chain) = (wide_row(), C.top_k(40).dist());
    let mut pushed = sampler(chain);
    let mut step = pushed.begin(300).unwrap();
    step.push(0, &row[..100]).unwrap();
    let refusals = [
        (step.push(101, &row[101..]), "token 100 has not come"),
        (step.push(99, &row[99..]), "ascending order"),
        (step.push(100, &row[99..]), "ends at 301"),
        (step.push(100, Row::new(&[0i8], Scaled::new(-1.0))), "scale"),
        (step.finish().map(drop), "token 100 has not come"),
    ];
    for (refusal, cause) in refusals {
        let error = refusal.unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidRequest && error.to_string().contains(cause),
            "{error}"
        );
    }
    step.push(100, &row[100..]).unwrap();
    assert_eq!(step.finish(), sampler(chain).sample(&row).map(Finish::Token));
    assert_eq!(step.next_needed(), None);
    assert!(step.finish().unwrap_err().to_string().contains("has ended"));
    assert!(step.push(0, &row).unwrap_err().to_string().contains("has ended"));
    assert_eq!(pushed.counters().samples, 1);
    let mut empty = pushed.begin(0).unwrap();
    assert_eq!(empty.next_needed(), None);
    assert!(empty.finish().unwrap_err().to_string().contains("vocabulary is empty"));
}

#[test]
fn a_step_that_cannot_start_keeps_its_error() {
    struct FailsOnce(Cell<bool>);
    impl Mask for FailsOnce {
        fn allows(&self, _: u32) -> bool {
            true
        }

        fn check(&self) -> Result<(), &'static str> {
            if self.0.replace(true) { Ok(()) } else { Err("not ready") }
        }
    }
    let (mask, mut sampler) = (FailsOnce(Cell::new(false)), sampler(C.greedy()));
    let mut step = sampler.begin_with(Request::pushed(2).ban(&[1]).mask(&mask)).unwrap();
    assert_eq!(step.next_needed(), None);
    for error in [step.push(0, &[0.0, 1.0]).unwrap_err(), step.finish().unwrap_err()] {
        assert_eq!((error.kind(), error.stage()), (ErrorKind::StageFailed, Some("mask")));
    }
}

fn saved(sampler: &Sampler) -> Vec<u8> {
    let mut bytes = vec![0; sampler.saved_size()];
    sampler.save(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_abandoned_step_changes_nothing() {
    let (row, mut sampler) = (wide_row(), sampler(C.xtc(1.0, 0.01).mirostat_v2(9.0, 0.1)));
    sampler.sample(&row).unwrap();
    let before = (saved(&sampler), sampler.counters());
    for passes in 0..4 {
        let mut step = sampler.begin(300).unwrap();
        for _ in 0..passes {
            step.push(0, &row).unwrap();
            assert_eq!(step.finish(), Ok(Finish::Again));
        }
        step.push(0, &row[..150]).unwrap();
        assert_eq!((saved(&sampler), sampler.counters()), before);
    }
}

#[test]
fn a_step_can_wait_in_a_future_that_moves_between_threads() {
    async fn sample(sampler: &mut Sampler) -> Result<Finish, Error> {
        let mut step = sampler.begin(2)?;
        step.push(0, &std::future::ready([0.0, 1.0]).await)?;
        step.finish()
    }
    let mut sampler = sampler(C.greedy());
    let future = sample(&mut sampler);
    let poll = || {
        std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
    };
    let polled = std::thread::scope(|scope| scope.spawn(poll).join().unwrap());
    assert_eq!(polled, std::task::Poll::Ready(Ok(Finish::Token(1))));
}

#[test]
fn a_stream_that_fails_at_any_tile_fails_the_step_and_changes_nothing() {
    let row = wide_row();
    for chain in each_stage() {
        let mut sampler = sampler(chain);
        let (before, expected) = (saved(&sampler), sampler.clone().sample(&row));
        for failing in 0.. {
            let (mut calls, mut tile, mut seen) = (0, [0.0; 100], None);
            let fill = |first: usize, tile: &mut [f32]| {
                calls += 1;
                tile.copy_from_slice(&row[first..first + 100]);
                if calls > failing { Err(first) } else { Ok(()) }
            };
            let stream = TryStream::new(300, F32, &mut tile, fill);
            if let Ok(token) = stream.run(|logits| *seen.insert(sampler.sample(logits))) {
                assert!(failing >= 3 && token == expected, "{chain:?}");
                break;
            }
            assert_eq!(seen.unwrap().unwrap_err().kind(), ErrorKind::StreamFailed, "{chain:?}");
            assert_eq!((calls, saved(&sampler)), (failing + 1, before.clone()), "{chain:?}");
        }
    }
}
