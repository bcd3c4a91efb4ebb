//! The sampler without its capacities: all the logic, compiled once and working on slices.

use heapless::VecView;

use super::Counters;
use crate::MAX_VOCABULARY;
use crate::candidates::{Buffer, Candidates, Context, Log, Scanner};
use crate::chain::{Chain, Slot};
use crate::error::{Error, Problem};
use crate::history::History;
use crate::kernel::{Batch, Kernel, Peaks};
use crate::lists::Lists;
use crate::machine::{self, Event, Prelude, Sampling, State};
use crate::random::Generator;
use crate::request::Options;
use crate::source::Source;
use crate::stage::{Feedback, Pass};

/// The part of a sampler whose size is fixed.
#[derive(Clone)]
pub(crate) struct Core {
    pub chain: Chain,
    /// Set once there is a bias list.
    pub prelude: Option<&'static Prelude>,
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

/// A step's working memory.
struct Scratch {
    log: Log,
    batch: Batch,
    peaks: Peaks,
}

/// Is shown a successful step's token and candidates.
pub(crate) type Report<'r> = &'r mut dyn FnMut(u32, &mut Candidates<'_>);

impl Core {
    #[inline(never)]
    fn now(clock: Option<fn() -> u64>) -> u64 {
        clock.map_or(0, |now| now())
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
        let mut scratch = Scratch { log: Log::new(), batch: Batch::EMPTY, peaks: Peaks::EMPTY };
        let observer = options.observer.take();
        let mut step = begin(core, storage, &mut scratch, source, options);
        machine::handle(state, Event::SampleLogits(&mut step), observer)?;

        let (Ok(token) | Err(token)) = step.pass.token;
        let ticks = Core::now(core.clock).wrapping_sub(started);
        if let Some(report) = report {
            report(token, &mut step.pass.candidates);
            // The report's questions may have been the ones that a lazy mask could not answer.
            step.check_mask()?;
        }
        (core.generator, core.proposal) = (step.pass.generator, Some((token, step.pass.feedback)));
        core.counters.add_sample(ticks);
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
        remember(&mut self.storage.history);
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
        Ok(())
    }
}

/// A Cortex-M0 has few registers, and would keep all that this spills on the stack during the step.
#[cfg_attr(all(target_arch = "arm", target_abi = "eabi"), inline(never))]
#[cfg_attr(not(all(target_arch = "arm", target_abi = "eabi")), inline(always))]
fn begin<'a>(
    core: &'a Core,
    Storage { ids, scores, history, lists }: &'a mut Storage<'_>,
    Scratch { log, batch, peaks }: &'a mut Scratch,
    source: &'a mut dyn Source,
    options: &'a mut Options<'_>,
) -> Sampling<'a> {
    let overrides = options.as_overriding.map(|as_overriding| as_overriding(&options.overrides));
    let kernel = if options.use_simd { Kernel::fastest() } else { Kernel::SCALAR };
    let context =
        Context { kernel, history: history.reborrow(), lists: Lists(lists), lent: &options.lent };
    Sampling {
        is_draw_valid: options.randomness.is_valid(),
        pass: Pass {
            candidates: Candidates::new(
                Scanner::new(source, context, log, batch, peaks),
                Buffer::new(ids, scores),
            ),
            randomness: &mut options.randomness,
            generator: core.generator,
            feedback: core.feedback,
            nth: 0,
            is_decided: false,
            token: Err(0),
        },
        chain: &core.chain,
        overrides,
        prelude: options.prelude.or(core.prelude),
        vocabulary: options.vocabulary,
        position: 0,
        slot: Slot::UNUSED,
        outcome: Ok(()),
    }
}

fn check_tokens(tokens: &[u32]) -> Result<(), Error> {
    tokens
        .iter()
        .try_for_each(|&token| Problem::check_token(token, MAX_VOCABULARY))
        .map_err(Problem::alone)
}
