//! The state machine. A call runs it to completion, from `Ready` to `Ready`.

mod prelude;
mod sampling;
mod state;

pub(crate) use prelude::{PRELUDE, Prelude};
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

/// Handles one event. `state` is kept up to date throughout, so that a callback that unwinds
/// leaves a trace, which the next event finds.
pub(crate) fn handle(
    state: &mut State,
    mut event: Event<'_, '_>,
    mut observer: Option<&mut (dyn Observer + '_)>,
) -> Result<(), Error> {
    use Event::{Configure, SampleLogits, SamplePreselected};
    use State::*;

    let mut result = Ok(());
    // Only `Ready` has rows for a new event. The other rows are for the event in hand.
    let mut is_new = true;
    loop {
        let mut unless_refused = |guard: Result<(), Error>, next: State| {
            result = guard;
            if guard.is_ok() { next } else { Errored }
        };
        *state = match (*state, is_new, &mut event) {
            (Ready, _, Configure { table, chain, history_capacity }) => {
                unless_refused(chain.settle(*history_capacity).map(|()| **table = **chain), Done)
            }
            (Ready, _, SampleLogits(_)) => RequestLogitsDecision,
            (Ready, _, SamplePreselected { .. }) => RequestPreselectedDecision,

            (RequestPreselectedDecision, false, SamplePreselected { token, vocabulary }) => {
                let valid =
                    check_vocabulary(*vocabulary).and(Problem::check_token(*token, *vocabulary));
                unless_refused(valid.map_err(Problem::alone), Done)
            }

            (RequestLogitsDecision, false, SampleLogits(step)) => {
                unless_refused(step.check_request(), PreparingCandidates)
            }
            (PreparingCandidates, false, SampleLogits(step)) => {
                step.prepare(observer.as_deref_mut());
                ApplySamplers
            }
            (ApplySamplers, false, SampleLogits(step)) => {
                if step.next_stage() {
                    SampleDecision
                } else {
                    SampleCompleteDecision
                }
            }
            (SampleDecision, false, SampleLogits(step)) => {
                unless_refused(step.apply_stage(), SampleCall)
            }
            (SampleCall, false, SampleLogits(_)) => SampleCallDecision,
            (SampleCallDecision, false, SampleLogits(step)) => {
                unless_refused(step.finish_stage(observer.as_deref_mut()), ApplySamplers)
            }
            (SampleCompleteDecision, false, SampleLogits(step)) => {
                unless_refused(step.check_token(), Done)
            }

            (Done | Errored, false, _) => Ready,
            _ => {
                result = Err(Problem::Interrupted.alone());
                Ready
            }
        };
        is_new = false;
        if let Some(observer) = &mut observer {
            observer.state(*state);
        }
        if *state == Ready {
            return result;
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
