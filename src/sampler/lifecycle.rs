//! Everything that a sampler does between steps.

use super::{Counters, Memory, Sampler};
use crate::chain::Chain;
use crate::error::Error;
use crate::history::Progress;
use crate::machine::{self, Event, Observer};
use crate::random::Generator;

/// The history.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Commits a token to the history. It need not be the one proposed; if it is, Mirostat and
    /// adaptive-p learn from it.
    ///
    /// # Errors
    ///
    /// If the id is not below [`MAX_VOCABULARY`](crate::MAX_VOCABULARY).
    pub fn accept(&mut self, token: u32) -> Result<(), Error> {
        self.engine().accept(token)
    }

    /// Accepts each token in turn, as for a prompt.
    ///
    /// # Errors
    ///
    /// As [`Self::accept`]; then none is accepted.
    pub fn accept_all(&mut self, tokens: &[u32]) -> Result<(), Error> {
        self.engine().accept_all(tokens)
    }

    /// Brings the history in line with the whole text so far.
    ///
    /// If `transcript` has grown, its new tokens are accepted. If it was cut back, or differs from
    /// the remembered tokens, the history is rebuilt from it and Mirostat and adaptive-p restart.
    /// The generator runs on, so a retry differs from the first try and can still be reproduced.
    ///
    /// # Errors
    ///
    /// As [`Self::accept_all`].
    pub fn catch_up(&mut self, transcript: &[u32]) -> Result<(), Error> {
        self.engine().catch_up(transcript)
    }

    /// The newest `HISTORY` accepted tokens, oldest first.
    pub fn history(&self) -> &[u32] {
        self.memory.recent()
    }

    /// The token accepted `age` tokens ago, if it is remembered; 0 is the newest.
    pub fn previous(&self, age: usize) -> Option<u32> {
        self.history().iter().rev().nth(age).copied()
    }

    /// Starts a new text: empties the history, unmarks the prompt's end, restarts the generator from its seed, and restarts
    /// Mirostat and adaptive-p. The chain, the lists and the counters stay.
    pub fn reset(&mut self) {
        self.engine().storage.history.clear();
        self.progress = Progress::start();
        self.core.forget_feedback();
        self.reseed(self.seed());
    }
}

/// The chain.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// The chain in force, with [`Chain::WHOLE_HISTORY`] turned into a number.
    pub const fn chain(&self) -> &Chain {
        &self.core.chain
    }

    /// Replaces the chain, and restarts Mirostat and adaptive-p. The history, the generator and the
    /// lists stay.
    ///
    /// # Errors
    ///
    /// As [`Self::new`]; the old chain then stays in force.
    pub fn configure(&mut self, chain: Chain) -> Result<(), Error> {
        self.configure_for(chain, None)
    }

    /// [`Self::configure`], showing `observer` the states.
    ///
    /// # Errors
    ///
    /// As [`Self::configure`].
    pub fn configure_observed(
        &mut self,
        chain: Chain,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.configure_for(chain, Some(observer))
    }

    fn configure_for(
        &mut self,
        mut chain: Chain,
        observer: Option<&mut dyn Observer>,
    ) -> Result<(), Error> {
        let event = Event::Configure {
            table: &mut self.core.chain,
            chain: &mut chain,
            history_capacity: self.memory.recent().capacity(),
        };
        machine::handle(&mut self.state, event, observer)?;
        self.core.forget_feedback();
        Ok(())
    }
}

/// Tokens chosen elsewhere.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Checks a token that was chosen elsewhere, as by an arg-max inside the model. No stage runs,
    /// nothing is drawn, and the token is not accepted.
    ///
    /// # Errors
    ///
    /// [`InvalidRequest`](crate::ErrorKind::InvalidRequest) unless it is in the vocabulary.
    pub fn check_preselected(&mut self, token: u32, vocabulary: usize) -> Result<(), Error> {
        machine::handle(&mut self.state, Event::SamplePreselected { token, vocabulary }, None)
    }

    /// [`Self::check_preselected`], showing `observer` the states.
    ///
    /// # Errors
    ///
    /// As [`Self::check_preselected`].
    pub fn check_preselected_observed(
        &mut self,
        token: u32,
        vocabulary: usize,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        machine::handle(
            &mut self.state,
            Event::SamplePreselected { token, vocabulary },
            Some(observer),
        )
    }
}

/// Randomness and counters.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// The seed that [`Self::reset`] restarts from.
    pub const fn seed(&self) -> u64 {
        self.core.seed
    }

    /// Restarts the generator from `seed`, and touches nothing else.
    pub fn reseed(&mut self, seed: u64) {
        (self.core.seed, self.core.generator) = (seed, Generator::new(seed));
    }

    /// What the sampler has done since it was made, cloned or had its counters reset.
    pub const fn counters(&self) -> Counters {
        self.core.counters
    }

    /// Sets the counters to zero.
    pub fn reset_counters(&mut self) {
        self.core.counters = Counters::ZERO;
    }

    /// Times later calls on this clock, whose unit is the caller's; `None` turns timing off.
    pub fn set_clock(&mut self, now: Option<fn() -> u64>) {
        self.core.clock = now;
    }
}

/// Batches.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize>
    Sampler<CANDIDATES, HISTORY, LISTS>
{
    /// A clone for one row of a batch, with a random stream of its own: that of the seed plus
    /// `row`, from its start. Row 0 thus gives what an unbatched sampler would.
    #[must_use]
    pub fn for_row(&self, row: u64) -> Self {
        let mut sampler = self.clone();
        sampler.reseed(self.seed().wrapping_add(row));
        sampler
    }
}
