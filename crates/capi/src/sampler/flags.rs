//! A sampler from a line of llama.cpp's flags.

use core::ffi::c_char;
use core::fmt::Display;

use picosampler::config::{self, Arguments, FlagError, Settings};
use picosampler::vocabulary::Vocabulary;
use picosampler::{MAX_VOCABULARY, Stage};

use super::init::Memory;
use super::{Handle, SamplerCell};
use crate::fault::{Cause, Fault, Outcome, Status};
use crate::message::{self, Plain};
use crate::vocabulary::VocabularyCell;
use crate::{object, pointer};

/// The most bytes in a line of flags.
pub const PICOSAMPLER_MAX_LINE: usize = 512;

/// Sets up a sampler from llama.cpp's sampling flags, such as "--temp 0.7 --top-k 20", quoted as
/// in a shell. What the line leaves out has llama.cpp's default, and `seed` holds without --seed.
///
/// `vocabulary` is for DRY's breakers and --ignore-eos, which take room in `lists`, and may
/// otherwise be NULL. This links every stage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_init_flags(
    sampler: *mut SamplerCell,
    size: usize,
    candidates: usize,
    history: usize,
    lists: usize,
    line: *const c_char,
    vocabulary: *const VocabularyCell,
    seed: u64,
) -> Status {
    let memory = Memory { sampler, candidates, history, lists };
    memory.set_up(size, || {
        let vocabulary = object::read_optional(vocabulary)?.copied();
        let (line, mut copy) = (pointer::text(line)?, [0; PICOSAMPLER_MAX_LINE]);
        let copy = copy.get_mut(..line.len()).ok_or_else(|| {
            memory
                .refuse(&format_args!("the line is over {PICOSAMPLER_MAX_LINE} bytes; shorten it"))
        })?;
        copy.iter_mut().zip(line).for_each(|(slot, &byte)| *slot = byte);
        let tokens = vocabulary.map_or(MAX_VOCABULARY, |it| it.token_count() as usize);
        let settings = read(copy, history, tokens).map_err(|error| memory.refuse(&error))?;
        memory.fill_from(&settings, vocabulary, seed)
    })
}

fn read(line: &mut [u8], history: usize, tokens: usize) -> Result<Settings, FlagError<'_>> {
    let mut settings = Settings::llama_cpp();
    if let Some(other) = settings.read(&mut Arguments::new(config::split(line)?))? {
        return Err(other.unknown());
    }
    settings.check(history, tokens)?;
    Ok(settings)
}

impl Memory {
    unsafe fn fill_from(
        &self,
        settings: &Settings,
        vocabulary: Option<Vocabulary<'_>>,
        seed: u64,
    ) -> Outcome<Handle> {
        let chain = settings.chain();
        let has_breakers = settings.breakers().next().is_some()
            && chain.stages().any(|stage| matches!(stage, Stage::Dry { .. }));
        if vocabulary.is_none() && (has_breakers || settings.ignore_eos()) {
            return Err(self.refuse(&Plain(
                "DRY's breakers and --ignore-eos need a vocabulary; give one, \
                 or for DRY add --dry-sequence-breaker none",
            )));
        }
        let mut handle = self.fill(&chain, settings.seed().unwrap_or(seed))?;
        let sampler = handle.state()?.sampler();
        sampler.set_nth_bias_from(0, |add| {
            settings.bias().iter().copied().for_each(&mut *add);
            if let Some(vocabulary) = vocabulary.filter(|_| settings.ignore_eos()) {
                vocabulary.end_tokens().for_each(|end| add((end, f32::NEG_INFINITY)));
            }
        })?;
        if let Some(vocabulary) = vocabulary.filter(|_| has_breakers) {
            sampler.set_text_breakers(vocabulary, settings.breakers())?;
        }
        Ok(handle)
    }

    /// A flag's error borrows the line, so its message is written now.
    unsafe fn refuse(&self, message: &dyn Display) -> Fault {
        let spare = self.spare();
        let (len, _) = message::print(spare, message);
        Status::PicosamplerInvalidConfig
            .because(Cause::Written(spare.get(..len).unwrap_or_default()))
    }
}
