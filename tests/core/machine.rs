//! Every transition of the state machine, as an observer sees it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use picosampler::State::{self, *};
use picosampler::{Chain, Error, ErrorKind, F32, Observer, Request, Sampler, Stream};

use crate::custom::{Choose, Decide};
use crate::support::{sampler, text, wide_row};

#[derive(Default)]
struct Trace {
    states: Vec<State>,
    unwinds_in: Option<State>,
}

impl Observer for Trace {
    fn state(&mut self, state: State) {
        self.states.push(state);
        if self.unwinds_in == Some(state) {
            unwind();
        }
    }
}

/// A panic without the message.
fn unwind() -> ! {
    resume_unwind(Box::new(()))
}

type Call = fn(&mut Sampler, &mut Trace) -> Result<(), Error>;

const CHAIN: Chain = Chain::new().top_k(200).dist();
const CONFIGURE: Call = |sampler, trace| sampler.configure_observed(CHAIN, trace);
const PRESELECT: Call = |sampler, trace| sampler.check_preselected_observed(4, 5, trace);
const SAMPLE: Call =
    |sampler, trace| sampler.sample_with(Request::new(&wide_row()).observer(trace)).map(drop);
const SAMPLE_NOTHING: Call =
    |sampler, trace| sampler.sample_with(Request::new(&[]).observer(trace)).map(drop);

const START: &[State] = &[RequestLogitsDecision, PreparingCandidates, ApplySamplers];
const CALL: &[State] = &[SampleDecision, SampleCall, SampleCallDecision];
const STAGE: &[State] = &[SampleDecision, SampleCall, SampleCallDecision, ApplySamplers];

#[track_caller]
fn assert_path(chain: Chain, call: Call, path: &[&[State]], error: Option<ErrorKind>) {
    let (mut sampler, mut trace) = (sampler(chain), Trace::default());
    let result = call(&mut sampler, &mut trace);
    assert_eq!(result.err().map(|error| error.kind()), error);
    let end = if error.is_some() { Errored } else { Done };
    assert_eq!(trace.states, [&path.concat()[..], &[end, Ready]].concat());
    assert_eq!(sampler.check_preselected(0, 1), Ok(()));
}

#[test]
fn configuring_ends_at_once() {
    assert_path(CHAIN, CONFIGURE, &[], None);
    let empty: Call = |sampler, trace| sampler.configure_observed(Chain::new(), trace);
    assert_path(CHAIN, empty, &[], Some(ErrorKind::InvalidConfig));
}

#[test]
fn a_preselected_token_passes_one_decision() {
    let path: &[&[State]] = &[&[RequestPreselectedDecision]];
    assert_path(CHAIN, PRESELECT, path, None);
    let outside: Call = |sampler, trace| sampler.check_preselected_observed(5, 5, trace);
    let no_vocabulary: Call = |sampler, trace| sampler.check_preselected_observed(0, 0, trace);
    for call in [outside, no_vocabulary] {
        assert_path(CHAIN, call, path, Some(ErrorKind::InvalidRequest));
    }
}

#[test]
fn each_stage_takes_four_transitions_even_when_off() {
    assert_path(CHAIN, SAMPLE, &[START, STAGE, STAGE, &[SampleCompleteDecision]], None);
    let longer = Chain::new().top_k(0).top_p(1.0).greedy();
    assert_path(longer, SAMPLE, &[START, STAGE, STAGE, STAGE, &[SampleCompleteDecision]], None);
}

#[test]
fn each_decision_of_a_step_can_fail() {
    let invalid = Some(ErrorKind::InvalidRequest);
    assert_path(CHAIN, SAMPLE_NOTHING, &[&[RequestLogitsDecision]], invalid);

    let custom = Chain::new().top_k(3).custom(0).dist();
    assert_path(custom, SAMPLE, &[START, STAGE, &[SampleDecision]], invalid);
    let refused: Call = |sampler, trace| {
        let stage = Decide(|_| Err("no"));
        sampler.sample_with(Request::new(&[0.0]).stages(&[&stage]).observer(trace)).map(drop)
    };
    assert_path(custom, refused, &[START, STAGE, CALL], Some(ErrorKind::StageFailed));

    let emptied: Call =
        |sampler, trace| sampler.sample_with(Request::new(&[f32::NAN]).observer(trace)).map(drop);
    assert_path(Chain::new().dist(), emptied, &[START, CALL], Some(ErrorKind::NoCandidates));

    let stray: Call = |sampler, trace| {
        let selector = Choose(|_, _| Ok(1));
        sampler.sample_with(Request::new(&[0.0]).selector(&selector).observer(trace)).map(drop)
    };
    let path = [START, STAGE, &[SampleCompleteDecision]];
    assert_path(Chain::new().custom_selector(), stray, &path, invalid);
}

/// The next event, whichever it is, is unexpected; then all is as before.
#[track_caller]
fn assert_recovers(interrupted: impl Fn(&mut Sampler)) {
    for next in [CONFIGURE, PRESELECT, SAMPLE] {
        let (mut subject, mut trace) = (sampler(CHAIN), Trace::default());
        assert!(catch_unwind(AssertUnwindSafe(|| interrupted(&mut subject))).is_err());
        let error = next(&mut subject, &mut trace).unwrap_err();
        assert_eq!((error.kind(), &trace.states[..]), (ErrorKind::Internal, &[Ready][..]));
        assert!(error.to_string().contains("call again"));
        assert_eq!(text(&mut subject, 8), text(&mut sampler(CHAIN), 8));
    }
}

#[test]
fn the_machine_recovers_from_an_unwinding_in_every_state() {
    let sampling = [START, CALL, &[SampleCompleteDecision, Done]].concat();
    let others = [(PRESELECT, RequestPreselectedDecision), (SAMPLE_NOTHING, Errored)];
    for (call, state) in sampling.into_iter().map(|state| (SAMPLE, state)).chain(others) {
        assert_recovers(|sampler| {
            let _ = call(sampler, &mut Trace { unwinds_in: Some(state), ..Trace::default() });
        });
    }
}

#[test]
fn the_machine_recovers_from_a_stream_mask_or_generator_that_unwinds() {
    let row = wide_row();
    assert_recovers(|sampler| {
        let fill = |first, tile: &mut [f32]| if first < 500 { tile.fill(1.0) } else { unwind() };
        let _ = sampler.sample(Stream::new(1000, F32, &mut [0.0; 16], fill));
    });
    assert_recovers(|sampler| {
        let _ = sampler.sample_with(Request::new(&row).mask(&|_| -> bool { unwind() }));
    });
    assert_recovers(|sampler| {
        let _ = sampler.sample_with(Request::new(&row).generator(&mut || unwind()));
    });
}

#[test]
fn an_unwinding_at_rest_needs_no_recovery() {
    let mut sampler = sampler(CHAIN);
    let mut trace = Trace { unwinds_in: Some(Ready), ..Trace::default() };
    assert!(catch_unwind(AssertUnwindSafe(|| SAMPLE(&mut sampler, &mut trace))).is_err());
    assert_eq!(SAMPLE(&mut sampler, &mut Trace::default()), Ok(()));
}
