//! A sampler's state as bytes. `docs/saved-state.md` describes the format.

mod stages;
mod words;

use words::{Reader, Writer};

use super::engine::{Core, Engine, Storage};
use super::{Memory, Sampler};
use crate::MAX_VOCABULARY;
use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::history::Progress;
use crate::lists::{self, Lists};
use crate::machine::{FORCING, State};
use crate::random::Generator;
use crate::stage::{FIRST_LATER_STAGE, Feedback, HAS_LATER_STAGES, Learnt, List, reasoning};
use crate::table::{Format, HEADER, TableError, VERSION_AT};

/// The generator (6), the feedback (3), the proposal (4), the progress (4) and three lengths.
const FIXED_WORDS: usize = 20;

const fn format(is_version_1: bool) -> Format {
    Format { magic: *b"psSS", version: if is_version_1 { 1 } else { 2 } }
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize>
    Sampler<CANDIDATES, HISTORY, LISTS>
{
    /// A buffer of this many bytes holds any [saved](Self::save) state of this type of sampler.
    pub const MAX_SAVED_SIZE: usize =
        HEADER + 4 * (FIXED_WORDS + Chain::MAX_STAGES * stages::MOST_WORDS + HISTORY + LISTS);
}

/// Saved state.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// How many bytes [`Self::save`] would write now.
    pub fn saved_size(&self) -> usize {
        write(&self.core, &self.progress, self.history(), self.memory.lists(), &mut [])
    }

    /// Writes all that decides later tokens to the start of `buffer`, and returns its size. The
    /// bytes are the same on every target. The counters and the clock are not saved.
    ///
    /// ```
    /// use picosampler::{Chain, Sampler};
    ///
    /// let mut sampler: Sampler = Sampler::new(Chain::llama_cpp(), 42)?;
    /// sampler.accept_all(&[2, 0, 1])?;
    /// let mut buffer = [0; <Sampler>::MAX_SAVED_SIZE];
    /// let size = sampler.save(&mut buffer)?;
    ///
    /// let mut other: Sampler<8, 64, 0> = Sampler::new(Chain::new().greedy(), 0)?;
    /// other.restore(&buffer[..size])?;
    /// assert_eq!(other.sample(&[1.0; 3])?, sampler.sample(&[1.0; 3])?);
    /// # Ok::<(), picosampler::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the buffer is shorter than [`Self::saved_size`]; nothing is then written.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        let needed = self.saved_size();
        let saved = buffer.get_mut(..needed).ok_or(Problem::BufferTooSmall { needed }.alone())?;
        write(&self.core, &self.progress, self.history(), self.memory.lists(), saved);
        format(fits_version_1(&self.core, &self.progress, self.memory.lists())).seal(saved);
        Ok(needed)
    }

    /// Takes on the state saved at the start of `saved`, chain included, and returns its size. What
    /// follows it is not read. The capacities need not be those that it was saved under.
    ///
    /// # Errors
    ///
    /// [`InvalidState`](crate::ErrorKind::InvalidState) if the bytes are cut short, damaged or from
    /// a newer release. [`InvalidConfig`](crate::ErrorKind::InvalidConfig) if `HISTORY` or `LISTS`
    /// cannot hold them. The sampler is then untouched.
    pub fn restore(&mut self, saved: &[u8]) -> Result<usize, Error> {
        self.restore_if(saved, |_| Ok(0))
    }

    /// [`Self::restore`], if the state is sound and then `rest` accepts the bytes after it. The
    /// size includes as many of those as `rest` says.
    pub(crate) fn restore_if<E: From<Error>>(
        &mut self,
        bytes: &[u8],
        rest: impl FnOnce(&[u8]) -> Result<usize, E>,
    ) -> Result<usize, E> {
        let mut chain = Chain::new();
        let is_version_1 = bytes.get(VERSION_AT) == Some(&1);
        let saved = format(is_version_1)
            .open(bytes)
            .and_then(|table| {
                Saved::read(table, is_version_1, &mut chain).ok_or(TableError::Damaged)
            })
            .map_err(|error| Problem::Unreadable(error).alone())?;
        saved.check_room(
            &mut chain,
            self.memory.recent().capacity(),
            self.memory.lists().capacity(),
        )?;
        let more = rest(bytes.get(saved.size..).unwrap_or_default())?;
        saved.install(&chain, self.engine());
        Ok(saved.size + more)
    }
}

/// Such a state is written as version 1, so that firmware of the first release can go on with it.
fn fits_version_1(core: &Core, progress: &Progress, lists: &[u32]) -> bool {
    let is_later = |list: &List| !list.is_numbered() && !Lists(lists).body(list.code()).is_empty();
    progress.prompt().is_none()
        && (!HAS_LATER_STAGES
            || core.chain.stages().all(|stage| stage.code() < FIRST_LATER_STAGE)
                && !List::ALL.iter().any(is_later))
}

/// Writes as much of the body as fits, and returns the size of the whole state.
fn write(
    core: &Core,
    progress: &Progress,
    history: &[u32],
    lists: &[u32],
    bytes: &mut [u8],
) -> usize {
    let mut out = Writer { bytes, len: HEADER };
    out.put_long(core.seed);
    Reader(core.generator.0.as_chunks().0).for_each(|word| out.put(word));
    write_feedback(core.feedback, &mut out);
    out.put(core.proposal.map(|(token, _)| token));
    write_feedback(core.proposal.map_or(Feedback::INITIAL, |(_, feedback)| feedback), &mut out);
    out.put_long(progress.accepted);
    out.put(core.chain.stages().len() as u32);
    core.chain.stages().for_each(|stage| stages::write(stage, &mut out));
    out.put_list(history);
    out.put_list(lists);
    if !fits_version_1(core, progress, lists) {
        [progress.prompt(), progress.thought()].into_iter().for_each(|count| out.put(count));
    }
    out.len
}

fn write_feedback(Feedback { mu, sum, weight }: Feedback, out: &mut Writer<'_>) {
    [mu, sum, weight].into_iter().for_each(|learnt| out.put(learnt.get()));
}

/// Selectors learn only finite values, and from an infinite one they could learn NaN.
fn read_feedback(words: &mut Reader<'_>) -> Option<Feedback> {
    let mut next = || match words.word::<Option<f32>>()? {
        Some(value) => value.is_finite().then(|| Learnt::new(value)),
        None => Some(Learnt::NOTHING),
    };
    Some(Feedback { mu: next()?, sum: next()?, weight: next()? })
}

/// A state that has been checked. Its chain is kept apart, so that it is not copied about.
struct Saved<'a> {
    size: usize,
    seed: u64,
    generator: Generator,
    feedback: Feedback,
    proposal: Option<(u32, Feedback)>,
    progress: Progress,
    history: Reader<'a>,
    lists: Reader<'a>,
}

impl<'a> Saved<'a> {
    fn read(table: &'a [u8], is_version_1: bool, chain: &mut Chain) -> Option<Self> {
        let (body, odd_bytes) = table.get(HEADER..).unwrap_or_default().as_chunks();
        let mut words = Reader(body);
        let seed = words.long()?;
        let state = words.0.split_off(..4).and_then(|state| state.as_flattened().first_chunk());
        // The generator never reaches a state of all zeros.
        let generator = Generator(*state.filter(|&state| *state != [0; 16])?);
        let feedback = read_feedback(&mut words)?;
        let proposal = words.word::<Option<u32>>()?.zip(Some(read_feedback(&mut words)?));
        let mut progress = Progress::start();
        progress.accepted = words.long()?;
        for _ in 0..words.word::<u8>()? {
            stages::read(chain, &mut words)?;
        }
        let (history, lists) = (words.list()?, words.list()?);
        if !is_version_1 {
            progress.set_prompt(words.word()?);
            progress.set_thought(words.word()?);
        }
        let is_sound = words.0.is_empty()
            && (progress.prompt().is_some() || progress.thought().is_none())
            && odd_bytes.is_empty()
            && history.into_iter().all(|token| (token as usize) < MAX_VOCABULARY)
            && lists::are_sound(lists);
        let size = table.len();
        is_sound.then_some(Self {
            size,
            seed,
            generator,
            feedback,
            proposal,
            progress,
            history,
            lists,
        })
    }

    fn check_room(&self, chain: &mut Chain, history: usize, lists: usize) -> Result<(), Error> {
        chain.settle(history)?;
        let (tokens, words) = (self.history.0.len(), self.lists.0.len());
        if tokens > history {
            Err(Problem::HistoryTooLong { needed: tokens, capacity: history }.alone())
        } else if words > lists {
            Err(Problem::ListsFull { needed: words, capacity: lists }.alone())
        } else {
            Ok(())
        }
    }

    fn install(&self, chain: &Chain, Engine { state, core, storage }: Engine<'_>) {
        let Storage { mut history, lists, .. } = storage;
        core.chain = *chain;
        *state = State::Ready;
        core.prelude = Some(&FORCING);
        core.follow = HAS_LATER_STAGES.then_some(reasoning::follow);
        (core.seed, core.generator) = (self.seed, self.generator);
        (core.feedback, core.proposal) = (self.feedback, self.proposal);
        history.clear();
        *history.progress = self.progress;
        history.append(self.history, self.progress.accepted);
        lists.clear();
        self.lists.for_each(|word| _ = lists.push(word));
    }
}
