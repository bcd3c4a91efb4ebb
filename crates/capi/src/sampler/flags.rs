//! A sampler from a line of llama.cpp's flags.

use core::ffi::c_char;
use core::fmt::Display;
use core::mem::MaybeUninit;

use picosampler::config::{self, Arguments, FlagError, Settings};
use picosampler::vocabulary::Vocabulary;
use picosampler::{List, MAX_VOCABULARY, Stage};

use super::init::Memory;
use super::{Handle, SamplerCell};
use crate::fault::{Fault, Note, Noted, Outcome, Status};
use crate::message::{self, Plain};
use crate::vocabulary::VocabularyCell;
use crate::{object, pointer};

/// The most bytes in a line of flags.
pub const PICOSAMPLER_MAX_LINE: usize = 512;

/// Sets up a sampler from llama.cpp's sampling flags, such as "--temp 0.7 --top-k 20", quoted as
/// in a shell. What the line leaves out has llama.cpp's default, and `seed` holds without --seed.
///
/// `vocabulary` is for DRY's breakers, --ignore-eos and the flags of lengths, which take room in
/// `lists`, and may otherwise be NULL. This links every stage.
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
    memory.set_up(size, |handle, note| {
        let vocabulary = object::read_optional(vocabulary)?.copied();
        let (line, mut copy) = (pointer::text(line)?, [0; PICOSAMPLER_MAX_LINE]);
        let copy = copy.get_mut(..line.len()).ok_or_else(|| {
            let message = format_args!("the line is over {PICOSAMPLER_MAX_LINE} bytes; shorten it");
            refuse(&message, handle, note)
        })?;
        copy.iter_mut().zip(line).for_each(|(slot, &byte)| *slot = byte);
        let tokens = vocabulary.map_or(MAX_VOCABULARY, |it| it.token_count() as usize);
        let settings = read(copy, history, tokens).map_err(|error| refuse(&error, handle, note))?;
        memory.fill_from(handle, &settings, vocabulary, seed, note)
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
        handle: &mut MaybeUninit<Handle>,
        settings: &Settings,
        vocabulary: Option<Vocabulary<'_>>,
        seed: u64,
        note: &mut Note,
    ) -> Outcome {
        use Stage::{Dry, LengthRamp, MaxLength, MaxNewTokens, MinLength, MinNewTokens};
        let chain = settings.chain();
        let has = |is_it: fn(&Stage) -> bool| chain.stages().any(|it| it.acts() && is_it(it));
        let has_breakers =
            settings.breakers().next().is_some() && has(|it| matches!(it, Dry { .. }));
        let weighs_ends =
            has(|it| matches!(it, MinLength { .. } | MinNewTokens { .. } | LengthRamp { .. }));
        let forces_end = has(|it| matches!(it, MaxLength { .. } | MaxNewTokens { .. }));
        if vocabulary.is_none()
            && (has_breakers || settings.ignore_eos() || weighs_ends || forces_end)
        {
            let message = "DRY's breakers, --ignore-eos and the flags of lengths need a vocabulary; \
                           give one, or for DRY add --dry-sequence-breaker none";
            return Err(refuse(&Plain(message), handle, note));
        }
        self.fill(handle, &chain, settings.seed().unwrap_or(seed), note)?;
        let sampler = handle.assume_init_mut().state.sampler();
        let bias = |add: &mut dyn FnMut((u32, f32))| {
            settings.bias().iter().copied().for_each(&mut *add);
            if let Some(vocabulary) = vocabulary.filter(|_| settings.ignore_eos()) {
                vocabulary.end_tokens().for_each(|end| add((end, f32::NEG_INFINITY)));
            }
        };
        sampler.set_nth_bias_from(0, bias).noted(note)?;
        let Some(vocabulary) = vocabulary else { return Ok(()) };
        if has_breakers {
            sampler.set_text_breakers(vocabulary, settings.breakers()).noted(note)?;
        }
        for (list, is_used) in [(List::EndTokens, weighs_ends), (List::ForcedLast, forces_end)] {
            if is_used {
                sampler.set_list_from(list, vocabulary.end_tokens()).noted(note)?;
            }
        }
        Ok(())
    }
}

/// A flag's error borrows the line, so its message is written now, in the place of the sampler.
unsafe fn refuse(
    message: &dyn Display,
    handle: &mut MaybeUninit<Handle>,
    note: &mut Note,
) -> Fault {
    const { assert!(message::LONGEST <= size_of::<Handle>()) };
    let spare = handle.as_mut_ptr().cast::<[u8; message::LONGEST]>();
    spare.write([0; _]);
    let spare = &mut *spare;
    let (len, _) = message::print(spare, message);
    *note = Note::Written(spare.get(..len).unwrap_or_default());
    Fault::Config
}
