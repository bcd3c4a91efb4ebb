//! The state machine. A call runs it to completion, from `Ready` to `Ready`.

mod prelude;
mod sampling;
mod state;

#[cfg(feature = "grammar")]
pub(crate) use prelude::MASKING;
pub(crate) use prelude::{FORCING, PRELUDE, Prelude};
pub(crate) use sampling::Sampling;
pub use state::{Observer, State};

use crate::MAX_VOCABULARY;
use crate::chain::Chain;
use crate::error::{Error, Problem};

/// A call, with what it works on.
pub(crate) enum Event<'e, 'a> {
    Configure { table: &'e mut Chain, chain: &'e mut Chain, history_capacity: usize },
    SampleLogits(&'e mut Sampling<'a>),
    SamplePreselected { token: u32, vocabulary: usize },
}

impl Event<'_, '_> {
    /// Where the call's guards leave their error: in the step if there is one, and else in `own`.
    #[inline]
    fn result<'r>(&'r mut self, own: &'r mut Result<(), Error>) -> &'r mut Result<(), Error> {
        if let Self::SampleLogits(step) = self { &mut step.result } else { own }
    }
}

/// Handles one event. `state` is kept up to date throughout, so that a callback that unwinds
/// leaves a trace, which the next event finds. Inlined, each caller keeps only its own rows.
#[inline(always)]
pub(crate) fn handle(
    state: &mut State,
    mut event: Event<'_, '_>,
    mut observer: Option<&mut (dyn Observer + '_)>,
) -> Result<(), Error> {
    use Event::{Configure, SampleLogits, SamplePreselected};
    use State::*;

    let mut result = Ok(());
    if *state != Ready {
        // The rows below are for the event in hand; this one is unexpected.
        *state = Errored;
        *event.result(&mut result) = Err(Problem::Interrupted.alone());
    }
    loop {
        let next = match (*state, &mut event) {
            (Ready, Configure { table, chain, history_capacity }) => {
                result = chain.settle(*history_capacity).map(|()| **table = **chain);
                Done
            }
            (Ready, SampleLogits(_)) => RequestLogitsDecision,
            (Ready, SamplePreselected { .. }) => RequestPreselectedDecision,

            (RequestPreselectedDecision, SamplePreselected { token, vocabulary }) => {
                let valid =
                    check_vocabulary(*vocabulary).and(Problem::check_token(*token, *vocabulary));
                result = valid.map_err(Problem::alone);
                Done
            }

            (RequestLogitsDecision, SampleLogits(step)) => {
                step.check_request();
                PreparingCandidates
            }
            (PreparingCandidates, SampleLogits(step)) => {
                step.prepare(observer.as_deref_mut());
                ApplySamplers
            }
            (ApplySamplers, SampleLogits(step)) => {
                if step.next_stage() {
                    SampleDecision
                } else {
                    SampleCompleteDecision
                }
            }
            (SampleDecision, SampleLogits(step)) => {
                step.decide_stage();
                SampleCall
            }
            (SampleCall, SampleLogits(step)) => {
                step.call_stage();
                SampleCallDecision
            }
            (SampleCallDecision, SampleLogits(step)) => {
                step.finish_stage(observer.as_deref_mut());
                ApplySamplers
            }
            (SampleCompleteDecision, SampleLogits(step)) => {
                step.check_token();
                Done
            }

            (Done | Errored, _) => Ready,
            _ => {
                debug_assert!(false, "an event meets only its own states");
                *event.result(&mut result) = Err(Problem::Interrupted.alone());
                Ready
            }
        };
        // Each row names where it leads if its guard passes.
        *state = if event.result(&mut result).is_err() && next != Ready { Errored } else { next };
        if let Some(observer) = &mut observer {
            observer.state(*state);
        }
        if *state == Ready {
            return *event.result(&mut result);
        }
    }
}

const fn check_vocabulary(len: usize) -> Result<(), Problem> {
    match len {
        0 => Err(Problem::NoLogits),
        1..=MAX_VOCABULARY => Ok(()),
        _ => Err(Problem::VocabularyTooLarge { len }),
    }
}
