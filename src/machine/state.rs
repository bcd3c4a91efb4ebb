//! The machine's states, and the observer that sees them.

use crate::candidates::Candidates;
use crate::stage::Stage;

/// A state of the sampler's machine. `docs/architecture.md` has the diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum State {
    /// At rest, between calls.
    Ready,
    /// Checking a request to sample.
    RequestLogitsDecision,
    /// Checking a token that was chosen elsewhere.
    RequestPreselectedDecision,
    /// Forcing a token, or else applying the bans, and the masks and biases that have no stage in the chain.
    PreparingCandidates,
    /// Looking for the next stage.
    ApplySamplers,
    /// Deciding whether that stage acts, and whether its code is at hand.
    SampleDecision,
    /// Running it.
    SampleCall,
    /// Checking what it returned.
    SampleCallDecision,
    /// Checking the chosen token.
    SampleCompleteDecision,
    /// The call has succeeded.
    Done,
    /// The call has failed.
    Errored,
}

/// Watches a call. It cannot change the outcome, and costs nothing when absent.
///
/// ```
/// use picosampler::{Candidates, Chain, Observer, Request, Sampler, Stage};
///
/// struct Counts(Vec<(&'static str, usize)>);
///
/// impl Observer for Counts {
///     fn stage(&mut self, _position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
///         self.0.push((stage.name(), survivors.count()));
///     }
/// }
///
/// let mut sampler: Sampler = Sampler::new(Chain::new().top_k(2).dist(), 0)?;
/// let mut counts = Counts(Vec::new());
/// sampler.sample_with(Request::new(&[0.5, 2.0, 1.0]).observer(&mut counts))?;
/// assert_eq!(counts.0, [("top_k", 2), ("dist", 2)]);
/// # Ok::<(), picosampler::Error>(())
/// ```
pub trait Observer {
    /// The machine has entered `state`.
    fn state(&mut self, _state: State) {}

    /// These are the candidates that the first stage will get.
    fn prepared(&mut self, _candidates: &mut Candidates<'_>) {}

    /// The stage at `position` has run, with the call's overrides, or was passed over because it is
    /// [off](Stage::acts). After a selector, `survivors` are what it chose from.
    fn stage(&mut self, _position: usize, _stage: &Stage, _survivors: &mut Candidates<'_>) {}
}
