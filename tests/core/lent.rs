//! What a call can lend beside its row: stages that keep state, several lists, and a second row.

use std::cell::{Cell, RefCell};

use picosampler::{
    Candidates, Chain, CustomStage, ErrorKind, F32, Request, SecondRow, Stream, TryStream, Verdict,
};

use crate::rows::{RowPlan, Shape};
use crate::support::{sampler, survivors};

#[derive(Default)]
struct Diary(RefCell<Vec<(u32, bool)>>);

impl CustomStage for Diary {
    fn name(&self) -> &'static str {
        "diary"
    }

    fn accept(&self, token: u32, is_new: bool) {
        self.0.borrow_mut().push((token, is_new));
    }

    fn reset(&self) {
        self.0.take();
    }
}

#[test]
fn a_stage_is_told_of_just_what_the_sampler_commits() {
    let (diary, mut sampler) = (Diary::default(), sampler(Chain::new().custom(0).dist()));
    sampler.accept_with(&[1, 2], &[&diary]).unwrap();
    sampler.end_prompt();
    sampler.sample_with(Request::new(&[0.0; 9]).stages(&[&diary])).unwrap();
    assert!(sampler.accept_with(&[3, u32::MAX], &[&diary]).is_err());
    assert!(sampler.catch_up_with(&[u32::MAX], &[&diary]).is_err());
    sampler.catch_up_with(&[1, 2, 3, 4], &[&diary]).unwrap();
    assert_eq!(*diary.0.borrow(), [(1, false), (2, false), (3, true), (4, true)]);
    sampler.catch_up_with(&[1, 2, 5], &[&diary]).unwrap();
    assert_eq!(*diary.0.borrow(), [(1, false), (2, false), (5, true)]);
    sampler.reset_with(&[&diary]);
    assert!(diary.0.borrow().is_empty());
}

/// Adds 100 to one token, and takes it from the odd ones.
struct Nudge {
    verdict: Verdict,
    token: u32,
    calls: Cell<usize>,
}

impl CustomStage for Nudge {
    fn name(&self) -> &'static str {
        "nudge"
    }

    fn decide(&self, _: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        Ok(self.verdict)
    }

    fn next_adjusted(&self, _: u32) -> Option<u32> {
        // Wrong once the scan has passed it, which must do no harm.
        Some(self.token)
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        self.calls.set(self.calls.get() + 1);
        logit + if token == self.token { 100.0 } else { -100.0 * (token % 2) as f32 }
    }
}

#[test]
fn a_lazy_edit_is_the_full_one_for_few_calls() {
    let row = RowPlan::plain(Shape::Realistic, 50_000).logits();
    let worst = (0..50_000).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap() as u32;
    let lowered: Vec<_> = (0..).zip(&row).map(|(id, x)| x - 100.0 * (id % 2) as f32).collect();
    let top = Chain::new().top_k(5).dist();
    for (verdict, most_calls, due) in [
        (Verdict::AdjustSome, 4, Request::new(&row).bias(&[(worst, 100.0)])),
        (Verdict::Lower, 2500, Request::new(&lowered)),
    ] {
        let nudge = Nudge { verdict, token: worst, calls: Cell::new(0) };
        let mut subject = sampler(Chain::new().custom(0).top_k(5).dist());
        let left = survivors(&mut subject, Request::new(&row).stages(&[&nudge]));
        assert_eq!(left, survivors(&mut sampler(top), due));
        assert!((1..=most_calls).contains(&nudge.calls.get()), "{verdict:?}: {:?}", nudge.calls);
    }
}

#[test]
fn every_ban_list_and_every_mask_holds() {
    let long: Vec<u32> = (12..400).collect();
    let (not_4, not_5) = (|token| token != 4, |token| token != 5);
    let (row, mut sampler) = ([0.0; 400], sampler(Chain::new().dist()));
    let lists: [&[u32]; 3] = [&[9, 2], &[], &long];
    let masks: [&dyn picosampler::Mask; 2] = [&not_4, &not_5];
    let request = Request::new(&row).ban(&[1]).ban_lists(&lists).mask(&|it| it != 7).masks(&masks);
    assert_eq!(survivors(&mut sampler, request), [0, 3, 6, 8, 10, 11]);
    let error = sampler.sample_with(Request::new(&row).ban_lists(&[&[1], &[400]])).unwrap_err();
    assert_eq!((error.kind(), error.stage()), (ErrorKind::InvalidRequest, Some("ban")));
}

#[test]
fn a_second_row_may_be_a_stream_and_its_faults_fail_the_step() {
    let row = RowPlan::plain(Shape::Realistic, 3000).logits();
    let second = RowPlan::plain(Shape::Uniform, 3000).logits();
    let guided = || sampler(Chain::new().guidance(2.0).top_k(40).dist());
    let due = survivors(&mut guided(), Request::new(&row).second_row(&SecondRow::new(&second)));
    let (mut tile, read) = ([0.0; 32], Cell::new(0));
    let fill = |first: usize, tile: &mut [f32]| {
        read.set(read.get() + tile.len());
        tile.copy_from_slice(&second[first..][..tile.len()]);
    };
    let streamed = SecondRow::new(Stream::new(3000, F32, &mut tile, fill));
    assert_eq!(survivors(&mut guided(), Request::new(&row).second_row(&streamed)), due);
    assert!(read.get() <= 4 * 3000, "{read:?}");

    for failing in [0, 100, 250] {
        let (mut calls, mut seen) = (0..failing, None);
        let fetch = |_, tile: &mut [f32]| calls.next().map(|_| tile.fill(0.0)).ok_or("bus fault");
        let outcome = TryStream::new(3000, F32, &mut tile, fetch).run(|logits| {
            seen =
                guided().sample_with(Request::new(&row).second_row(&SecondRow::new(logits))).err();
        });
        assert_eq!((outcome, seen.unwrap().kind()), (Err("bus fault"), ErrorKind::StreamFailed));
    }
    let short = guided().sample_with(Request::new(&row).second_row(&SecondRow::new(&[0.0])));
    assert!(short.unwrap_err().to_string().contains("the row only 1"));
    assert!(guided().sample(&row).unwrap_err().to_string().contains("needs a second row"));
}
