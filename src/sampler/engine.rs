//! The sampler without its capacities: all the logic, compiled once and working on slices.

use heapless::VecView;

use super::Counters;
use crate::candidates::{Candidates, Context, Record, Scratch};
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::history::History;
use crate::kernel::Kernel;
use crate::lists::Lists;
use crate::machine::{self, Event, Prelude, Sampling, State};
use crate::random::Generator;
use crate::request::Options;
use crate::source::Source;
use crate::stage::reasoning::Follow;
use crate::stage::{Feedback, Pass};
use crate::{FOR_C, MAX_VOCABULARY};

/// The part of a sampler whose size is fixed.
#[derive(Clone)]
pub(crate) struct Core {
    pub chain: Chain,
    /// Set once there is a list.
    pub prelude: Option<&'static Prelude>,
    /// Set once there is a tag that starts reasoning.
    pub follow: Option<Follow>,
    pub seed: u64,
    pub generator: Generator,
    pub feedback: Feedback,
    /// The last sampled token, and what the selector learns if it is accepted.
    pub proposal: Option<(u32, Feedback)>,
    pub counters: Counters,
    pub clock: Option<fn() -> u64>,
}

pub(crate) struct Engine<'a> {
    pub state: &'a mut State,
    pub core: &'a mut Core,
    pub storage: Storage<'a>,
}

/// The arrays whose sizes the user chose.
pub(crate) struct Storage<'a> {
    pub ids: &'a mut [u32],
    pub scores: &'a mut [f32],
    pub history: History<'a>,
    pub lists: &'a mut VecView<u32>,
}

/// Is shown a successful step's token and candidates.
pub(crate) type Report<'r> = &'r mut dyn FnMut(u32, &mut Candidates<'_>);

impl Core {
    /// `chain` must be settled.
    #[inline]
    pub const fn new(chain: Chain, seed: u64) -> Self {
        Self {
            chain,
            prelude: None,
            follow: None,
            seed,
            generator: Generator::new(seed),
            feedback: Feedback::INITIAL,
            proposal: None,
            counters: Counters::ZERO,
            clock: None,
        }
    }

    /// Not inlined, which saves a Cortex-M4F 280 bytes.
    #[inline(never)]
    pub fn now(clock: Option<fn() -> u64>) -> u64 {
        if FOR_C { 0 } else { clock.map_or(0, |now| now()) }
    }

    /// Commits a step that has succeeded.
    pub fn propose(&mut self, token: u32, generator: Generator, feedback: Feedback, ticks: u64) {
        (self.generator, self.proposal) = (generator, Some((token, feedback)));
        self.counters.add_sample(ticks);
    }

    pub fn forget_feedback(&mut self) {
        (self.feedback, self.proposal) = (Feedback::INITIAL, None);
    }
}

impl Engine<'_> {
    pub fn sample(
        &mut self,
        source: &mut dyn Source,
        options: &mut Options<'_>,
        report: Option<Report<'_>>,
    ) -> Result<u32, Error> {
        let Self { state, core, storage } = self;
        let started = Core::now(core.clock);
        let (mut record, mut scratch) = (Record::new(), Scratch::EMPTY);
        // In C nothing watches the state, and nothing unwinds.
        let mut unseen = State::Ready;
        let (state, observer) =
            if FOR_C { (&mut unseen, None) } else { (&mut **state, options.observer.take()) };
        let mut step = begin(core, storage, &mut record, &mut scratch, source, options);
        machine::handle(state, Event::SampleLogits(&mut step), observer)?;

        let (Ok(token) | Err(token)) = step.pass.token;
        let ticks = Core::now(core.clock).wrapping_sub(started);
        if let Some(report) = report {
            report(token, &mut step.pass.candidates);
            // The report's questions may have been the ones that a stream or a mask failed on.
            step.check_answers();
            step.result?;
        }
        let (generator, feedback) = (step.pass.generator, step.pass.feedback);
        core.propose(token, generator, feedback, ticks);
        Ok(token)
    }

    pub fn accept(&mut self, token: u32) -> Result<(), Error> {
        check_tokens(&[token])?;
        self.commit(&[token], |history| history.push(token));
        Ok(())
    }

    pub fn accept_all(&mut self, tokens: &[u32]) -> Result<(), Error> {
        check_tokens(tokens)?;
        self.commit(tokens, |history| history.extend(tokens));
        Ok(())
    }

    /// Accepts checked tokens, which `remember` puts in the history.
    fn commit(&mut self, tokens: &[u32], remember: impl FnOnce(&mut History<'_>)) {
        let Some(&first) = tokens.first() else { return };
        let started = Core::now(self.core.clock);
        if let Some((_, feedback)) =
            self.core.proposal.take().filter(|&(proposed, _)| proposed == first)
        {
            self.core.feedback = feedback;
        }
        let Storage { history, lists, .. } = &mut self.storage;
        if let Some(follow) = self.core.follow {
            follow(history.progress, Lists(lists), history.recent, tokens);
        }
        remember(history);
        self.core
            .counters
            .add_accepts(tokens.len(), Core::now(self.core.clock).wrapping_sub(started));
    }

    pub fn catch_up(&mut self, transcript: &[u32]) -> Result<(), Error> {
        if let Some(new) = self.storage.history.rest_of(transcript) {
            return self.accept_all(new);
        }
        check_tokens(transcript)?;
        let rest = self.storage.history.rewind(transcript);
        self.core.forget_feedback();
        self.commit(transcript, |history| history.extend(rest));
        let progress = &mut self.storage.history.progress;
        progress.set_prompt(progress.prompt().filter(|&len| len as usize <= transcript.len()));
        self.retrace(Some(transcript));
        Ok(())
    }
}

/// A step that has not started.
#[inline]
pub(super) fn begin<'a>(
    core: &'a Core,
    Storage { ids, scores, history, lists }: &'a mut Storage<'_>,
    record: &'a mut Record,
    scratch: &'a mut Scratch,
    source: &'a mut dyn Source,
    options: &'a mut Options<'_>,
) -> Sampling<'a> {
    let kernel = if options.use_simd { Kernel::fastest() } else { Kernel::SCALAR };
    let (search, history) = (options.overrides.search(&core.chain), history.reborrow());
    let context = Context { kernel, search, history, lists: Lists(lists), lent: &options.lent };
    Sampling {
        is_draw_valid: options.randomness.is_valid(),
        pass: Pass {
            candidates: Candidates::new(source, context, (ids, scores), record, scratch),
            randomness: &mut options.randomness,
            generator: core.generator,
            feedback: core.feedback,
            nth: 0,
            is_greedy: false,
            token: Err(0),
        },
        chain: &core.chain,
        overrides: &options.overrides,
        prelude: core.prelude.or(options.prelude),
        vocabulary: options.vocabulary,
        position: 0,
        slot: Slot::UNUSED,
        acts: false,
        outcome: Ok(()),
        result: Ok(()),
    }
}

fn check_tokens(tokens: &[u32]) -> Result<(), Error> {
    tokens
        .iter()
        .try_for_each(|&token| Problem::check_token(token, MAX_VOCABULARY))
        .map_err(Problem::alone)
}
