//! A step whose logits are pushed to it, a tile at a time.

use core::fmt;

use super::engine::{self, Core, Engine};
use super::{Memory, Sampler, passes};
use crate::candidates::{Record, Scratch, Suspended};
use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::machine::{self, Event};
use crate::random::Generator;
use crate::request::{Options, Request};
use crate::source::{Logits, Source, Tile, Tiles};

/// A step that takes its logits as they come: from DMA, another core or an `async` channel.
///
/// [Begin](Sampler::begin) it, [push](Self::push) the row's tiles in ascending order, and
/// [finish](Self::finish). It holds no row, and gives the token that a slice gives. It can be kept
/// across an `.await`, and dropping it leaves the sampler as it was. `With` is what it was lent.
///
/// ```
/// use picosampler::{Chain, Finish, Sampler};
///
/// let row: Vec<f32> = (0..512).map(|token| (token % 100) as f32).collect();
/// let mut sampler: Sampler = Sampler::new(Chain::new().top_p(0.9).dist(), 7)?;
/// let mut step = sampler.begin(row.len())?;
/// let token = loop {
///     while let Some(needed) = step.next_needed() {
///         let first = needed / 32 * 32;
///         step.push(first, &row[first..first + 32])?;
///     }
///     if let Finish::Token(token) = step.finish()? {
///         break token;
///     }
/// };
/// sampler.accept(token)?;
/// assert!(token % 100 > 95);
/// # Ok::<(), picosampler::Error>(())
/// ```
#[must_use]
pub struct Pushed<'s, With = Tiles> {
    step: Step<'s>,
    with: With,
}

/// How a pass over the row ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
#[non_exhaustive]
pub enum Finish {
    /// The proposed token. The step has ended.
    Token(u32),
    /// The step needs the same logits again, from [`Pushed::next_needed`] on.
    Again,
}

/// What a pushed step was lent. This trait is sealed, and its methods are not part of the API.
pub trait Lend {
    /// What the step's calls fail with.
    type Error: From<Error>;

    /// Makes the call with the step's request.
    #[doc(hidden)]
    fn lend<T>(
        &mut self,
        call: impl FnOnce(&mut Request<'_, Tiles>) -> Result<T, Error>,
    ) -> Result<T, Self::Error>;
}

impl Lend for Tiles {
    type Error = Error;

    fn lend<T>(
        &mut self,
        call: impl FnOnce(&mut Request<'_, Tiles>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        call(&mut Request::pushed(self.len()))
    }
}

impl Lend for Request<'_, Tiles> {
    type Error = Error;

    fn lend<T>(
        &mut self,
        call: impl FnOnce(&mut Request<'_, Tiles>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        call(self)
    }
}

/// Steps whose logits are pushed.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Begins a [`Pushed`] step over a row of `len` logits.
    ///
    /// # Errors
    ///
    /// `tail_free`, `top_h`, `mirostat`, custom stages and drafts read the row in ways that cannot
    /// wait for a tile, so they need a `top_k` of at most `CANDIDATES` before them. The errors of
    /// [`Self::sample`] come from the step's first push or finish.
    pub fn begin(&mut self, len: usize) -> Result<Pushed<'_>, Error> {
        self.begin_lent(Tiles::new(len))
    }

    /// Begins a [`Pushed`] step, with values and lists for this step only. Make the request with
    /// [`Request::pushed`].
    ///
    /// # Errors
    ///
    /// As [`Self::begin`], and if the request has an observer or a wrong override.
    pub fn begin_with<'a>(
        &mut self,
        request: Request<'a, Tiles>,
    ) -> Result<Pushed<'_, Request<'a, Tiles>>, Error> {
        self.begin_lent(request)
    }

    /// Whether the chain is sure to read each logit at most once, whatever the row. It is if the
    /// first stage that looks at the logits is `greedy`, `gumbel`, a temperature of 0, or a `top_k`
    /// of at most `CANDIDATES`. A custom stage can still ask for the [raw](crate::Candidates::raw) row.
    pub fn is_one_pass(&self) -> bool {
        let (candidates, history) = (self.memory.candidates(), self.memory.recent().capacity());
        passes::is_one_pass(self.chain(), &Options::new(), candidates, history) == Ok(true)
    }

    pub(crate) fn begin_lent<With: Lend>(
        &mut self,
        mut with: With,
    ) -> Result<Pushed<'_, With>, With::Error> {
        let chain = self.chain();
        let (candidates, history) = (self.memory.candidates(), self.memory.recent().capacity());
        let is_one_pass =
            with.lend(|request| check(chain, &request.options, candidates, history))?;
        // The chain starts at the first call, or a second copy of the step would be on the stack.
        Ok(Pushed { step: Step::new(self.engine(), is_one_pass), with })
    }
}

impl<With: Lend> Pushed<'_, With> {
    /// The first token whose logit this pass still needs. The tiles before it need not be
    /// computed, as when a mask or a grammar rules them out. With `None`, [finish](Self::finish).
    pub fn next_needed(&mut self) -> Option<usize> {
        if self.step.phase == Phase::Fresh {
            // The step keeps the error for the next call.
            self.with.lend(|request| self.step.start(request)).ok()?;
        }
        self.step.view.next_needed().filter(|_| self.step.phase == Phase::Waiting)
    }

    /// [`Sampler::is_one_pass`], with the request's own values. If it is true,
    /// [`Self::finish`] never answers [`Finish::Again`].
    pub fn is_one_pass(&self) -> bool {
        self.step.is_one_pass
    }

    /// Gives the logits from token `first` on: a slice of `f32`, or a [`Row`](crate::Row) in any
    /// format. Tiles may differ in length and format, and those that are not needed are ignored.
    ///
    /// # Errors
    ///
    /// If the tile overlaps an earlier one, leaves out a needed token, or ends past the row. The
    /// step can then go on with the right tile.
    pub fn push(&mut self, first: usize, mut tile: impl Logits) -> Result<(), With::Error> {
        self.with.lend(|request| self.step.push(request, Tile { first, logits: &mut tile }))
    }

    /// Ends a pass over the row, and proposes the token if the logits so far decide it. It never
    /// guesses.
    ///
    /// # Errors
    ///
    /// If a needed tile is missing, after which the step can go on. Otherwise as
    /// [`Sampler::sample_with`], which ends the step and leaves the sampler as it was.
    pub fn finish(&mut self) -> Result<Finish, With::Error> {
        self.with.lend(|request| self.step.finish(request))
    }
}

impl<With> fmt::Debug for Pushed<'_, With> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pushed").field("pushed", &self.step.pushed).finish_non_exhaustive()
    }
}

/// A pushed step without its request, compiled once.
struct Step<'s> {
    engine: Engine<'s>,
    record: Record,
    view: Suspended,
    /// The position of the stage that waits for a pass.
    position: usize,
    generator: Generator,
    /// Where this pass's last tile ended.
    pushed: usize,
    ticks: u64,
    is_one_pass: bool,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// No stage has run.
    Fresh,
    /// It could not start.
    Refused(Error),
    Waiting,
    /// The token is forced, so no logit is needed. It is proposed when the step is finished.
    Forced(u32),
    Ended,
}

/// Whether one pass is sure to do, unless the step is refused.
fn check(
    chain: &Chain,
    options: &Options<'_>,
    capacity: usize,
    history_capacity: usize,
) -> Result<bool, Error> {
    if options.observer.is_some() {
        return Err(Problem::NotPushable.alone());
    }
    options.overrides.check(chain, history_capacity)?;
    passes::is_one_pass(chain, options, capacity, history_capacity)
}

impl<'s> Step<'s> {
    #[inline]
    fn new(engine: Engine<'s>, is_one_pass: bool) -> Self {
        Self {
            generator: engine.core.generator,
            engine,
            record: Record::new(),
            view: Suspended::new(),
            position: 0,
            pushed: 0,
            ticks: 0,
            is_one_pass,
            phase: Phase::Fresh,
        }
    }

    /// Runs the chain up to its first pass, if that has not been done.
    fn start(&mut self, request: &mut Request<'_, Tiles>) -> Result<(), Error> {
        if self.phase == Phase::Fresh
            && let Err(error) = self.run(request)
        {
            self.phase = Phase::Refused(error);
        }
        if let Phase::Refused(error) = self.phase { Err(error) } else { Ok(()) }
    }

    fn push(&mut self, request: &mut Request<'_, Tiles>, mut tile: Tile<'_>) -> Result<(), Error> {
        self.start(request)?;
        let (first, len) = (tile.first, request.logits.len());
        let end = tile.checked_len().map_err(Problem::alone)?;
        self.check_order(first).map_err(Problem::alone)?;
        if end > len {
            return Err(Problem::TileBeyondRow { end, len: len as u32 }.alone());
        }
        if self.view.next_needed().is_some_and(|needed| needed < end) {
            let Engine { core, storage, .. } = &mut self.engine;
            let (started, mut scratch) = (Core::now(core.clock), Scratch::EMPTY);
            // The question has seen part of the tile if a callback fails or unwinds.
            self.phase = Phase::Ended;
            let options = &mut request.options;
            let mut step =
                engine::begin(core, storage, &mut self.record, &mut scratch, &mut tile, options);
            step.pass.candidates.resume(&mut self.view);
            step.pass.candidates.feed(first..end);
            let kept = step.pass.candidates.suspend();
            self.view.keep(kept);
            tile.checked_len().map_err(Problem::alone)?;
            self.phase = Phase::Waiting;
            self.ticks = self.ticks.wrapping_add(Core::now(core.clock).wrapping_sub(started));
        }
        self.pushed = end;
        Ok(())
    }

    fn finish(&mut self, request: &mut Request<'_, Tiles>) -> Result<Finish, Error> {
        self.start(request)?;
        self.check_order(usize::MAX).map_err(Problem::alone)?;
        if let Phase::Forced(token) = self.phase {
            let core = &mut self.engine.core;
            core.propose(token, self.generator, core.feedback, self.ticks);
            self.phase = Phase::Ended;
            return Ok(Finish::Token(token));
        }
        self.view.end_pass();
        self.run(request)
    }

    /// Whether the logits may go on at token `first`.
    fn check_order(&self, first: usize) -> Result<(), Problem> {
        match self.view.next_needed() {
            _ if self.phase == Phase::Ended => Err(Problem::StepEnded),
            _ if first < self.pushed => {
                Err(Problem::TileOutOfOrder { first, next: self.pushed as u32 })
            }
            Some(needed) if needed < first => Err(Problem::TileMissing { token: needed as u32 }),
            _ => Ok(()),
        }
    }

    /// Runs the chain from the waiting stage, until it has the token or needs a pass.
    fn run(&mut self, request: &mut Request<'_, Tiles>) -> Result<Finish, Error> {
        let Engine { state, core, storage } = &mut self.engine;
        let (started, mut scratch) = (Core::now(core.clock), Scratch::EMPTY);
        let Request { logits, options } = request;
        let is_fresh = matches!(self.phase, Phase::Fresh);
        self.phase = Phase::Ended;
        let mut step =
            engine::begin(core, storage, &mut self.record, &mut scratch, logits, options);
        (step.position, step.pass.generator) = (self.position, self.generator);
        step.pass.candidates.resume(&mut self.view);
        let outcome = machine::handle(state, Event::SampleLogits(&mut step), None);
        (self.position, self.generator) = (step.position, step.pass.generator);
        let (kept, feedback) = (step.pass.candidates.suspend(), step.pass.feedback);
        let (Ok(token) | Err(token)) = step.pass.token;
        self.view.keep(kept);
        self.ticks = self.ticks.wrapping_add(Core::now(core.clock).wrapping_sub(started));
        match outcome {
            Ok(()) if is_fresh => {
                self.phase = Phase::Forced(token);
                Ok(Finish::Again)
            }
            Ok(()) => {
                core.propose(token, self.generator, feedback, self.ticks);
                Ok(Finish::Token(token))
            }
            Err(error) if error.is_waiting() => {
                (self.pushed, self.phase) = (0, Phase::Waiting);
                Ok(Finish::Again)
            }
            Err(error) => Err(error),
        }
    }
}
