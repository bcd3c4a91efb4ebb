//! The sampler: a thin shell that owns the storage and lends it to the engine.

mod counters;
mod engine;
mod hooks;
mod lifecycle;
mod lists;
mod memory;
mod passes;
mod prompt;
mod pushed;
mod saved;

use core::fmt;

pub use counters::Counters;
use engine::{Core, Engine, Storage};
pub use memory::{Arrays, LentSampler, Memory, Slices};
pub use pushed::{Finish, Lend, Pushed};

use crate::candidates::Candidates;
use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::history::{History, Progress};
use crate::machine::State;
use crate::request::Request;
use crate::source::Logits;

/// Turns logits into tokens, in a fixed amount of memory.
///
/// Sampling proposes a token, and [accepting](Self::accept) one commits it to the history. A call
/// that fails changes nothing.
///
/// - `CANDIDATES` (8 bytes each, at least 1) is the size of a cache. It changes the speed and the
///   number of passes over the logits, never the token.
/// - `HISTORY` (8 bytes each, at most 65,535) is how many accepted tokens are remembered. No
///   stage's window may be longer.
/// - `LISTS` (4 bytes each) is the room for the sampler's own [lists](crate::List): a word for
///   each list, sequence, token, value and byte of a phrase. The default holds 16 bias entries.
/// - `M` is where those arrays are. Leave it out: only the C interface has another.
///
/// A clone goes on exactly as the original does, with its counters at zero.
pub struct Sampler<
    const CANDIDATES: usize = 128,
    const HISTORY: usize = 128,
    const LISTS: usize = 33,
    M = Arrays<CANDIDATES, HISTORY, LISTS>,
> {
    state: State,
    core: Core,
    progress: Progress,
    memory: M,
}

/// Builds a [`Sampler`] at compile time, for a `static`. A wrong chain does not compile, and
/// one whose first cut is a `top_k` that fits the candidates takes less flash.
///
/// ```
/// use picosampler::{Chain, Sampler, const_sampler};
/// use std::sync::Mutex;
///
/// static SAMPLER: Mutex<Sampler<64, 64>> = Mutex::new(const_sampler!(Chain::new().top_k(40).dist(), 42));
/// assert_eq!(SAMPLER.lock().unwrap().sample(&[0.0, 50.0]), Ok(1));
/// ```
///
/// ```compile_fail,E0080
/// use picosampler::{Chain, Sampler, const_sampler};
///
/// static SAMPLER: Sampler<64, 64> = const_sampler!(Chain::new().top_p(1.5).dist(), 42);
/// ```
#[macro_export]
macro_rules! const_sampler {
    ($chain:expr, $seed:expr $(,)?) => {
        const {
            match $crate::Sampler::new($chain, $seed) {
                ::core::result::Result::Ok(sampler) => sampler.made_lean(),
                ::core::result::Result::Err(_) => {
                    ::core::panic!("invalid chain; give it to Sampler::new at run time to see why")
                }
            }
        }
    };
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize>
    Sampler<CANDIDATES, HISTORY, LISTS>
{
    /// A sampler with an empty history. A seed gives the same tokens on every target.
    ///
    /// # Errors
    ///
    /// [`InvalidConfig`](crate::ErrorKind::InvalidConfig), naming the stage and the parameter.
    pub const fn new(mut chain: Chain, seed: u64) -> Result<Self, Error> {
        if let Err(error) = chain.settle(HISTORY) {
            return Err(error);
        }
        let core = Core::new(chain, seed);
        Ok(Self { state: State::Ready, core, progress: Progress::start(), memory: Arrays::new() })
    }

    /// For [`const_sampler!`], since at run time this would link both kinds of code.
    #[doc(hidden)]
    #[must_use]
    pub const fn made_lean(mut self) -> Self {
        self.core.chain.make_lean(CANDIDATES);
        self
    }
}

/// Steps.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Proposes the next token. The logits are only read; NaN and −∞ are never chosen.
    ///
    /// # Errors
    ///
    /// [`InvalidRequest`](crate::ErrorKind::InvalidRequest) if there are no logits or more than
    /// [`MAX_VOCABULARY`](crate::MAX_VOCABULARY), or if the history or a bias names a token past
    /// them. [`NoCandidates`](crate::ErrorKind::NoCandidates) if no token is left.
    #[inline]
    pub fn sample(&mut self, logits: impl Logits) -> Result<u32, Error> {
        self.sample_with(Request::new(logits))
    }

    /// Proposes the next token, with values and lists for this call only.
    ///
    /// # Errors
    ///
    /// As [`Self::sample`], and for anything wrong in the request.
    #[inline]
    pub fn sample_with(&mut self, mut request: Request<'_, impl Logits>) -> Result<u32, Error> {
        self.engine().sample(&mut request.logits, &mut request.options, None)
    }

    /// Proposes the next token, and lets `report` ask about the distribution that it came from.
    /// Only what is asked is worked out.
    ///
    /// ```
    /// use picosampler::{Candidate, Chain, Request, Sampler};
    ///
    /// let mut sampler: Sampler = Sampler::new(Chain::new().top_k(2).dist(), 3)?;
    /// let mut top = [Candidate::default(); 5];
    /// let (token, probability, shown) = sampler.sample_and(Request::new(&[1.0, 1.0, 0.0]), |token, candidates| {
    ///     (token, candidates.probability(token), candidates.top(&mut top).len())
    /// })?;
    /// assert!(token < 2 && (probability - 0.5).abs() < 1e-6 && shown == 2);
    /// # Ok::<(), picosampler::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Self::sample_with`]; `report` is then not called, unless a lazy mask fails on the
    /// report's own questions.
    pub fn sample_and<R>(
        &mut self,
        mut request: Request<'_, impl Logits>,
        report: impl FnOnce(u32, &mut Candidates<'_>) -> R,
    ) -> Result<R, Error> {
        let (mut report, mut answer) = (Some(report), None);
        let mut report_once = |token, candidates: &mut Candidates<'_>| {
            answer = report.take().map(|report| report(token, candidates))
        };
        self.engine().sample(&mut request.logits, &mut request.options, Some(&mut report_once))?;
        answer.ok_or(Problem::Interrupted.alone())
    }

    #[cfg_attr(not(picosampler_thrifty), inline)]
    #[cfg_attr(picosampler_thrifty, inline(never))]
    fn engine(&mut self) -> Engine<'_> {
        let Self { state, core, progress, memory } = self;
        let Slices { ids, scores, recent, stamps, repeats, lists } = memory.slices();
        let history = History { recent, stamps, repeats, repeats_window: 0, progress };
        Engine { state, core, storage: Storage { ids, scores, history, lists } }
    }
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Clone> Clone
    for Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    fn clone(&self) -> Self {
        let core = Core { counters: Counters::ZERO, ..self.core.clone() };
        Self { core, memory: self.memory.clone(), ..*self }
    }
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory> fmt::Debug
    for Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler")
            .field("chain", self.chain())
            .field("seed", &self.seed())
            .field("history", &self.history())
            .finish_non_exhaustive()
    }
}
