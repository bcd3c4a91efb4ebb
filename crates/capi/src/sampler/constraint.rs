//! A sampler under a grammar.

use core::ffi::c_char;
use core::ops::Range;
use core::ptr;

use picosampler::grammar::Matcher;

use super::options::{Call, Whole};
use super::{Core, SamplerCell, State, with};
use crate::fault::{Fault, Note, Noted, Noteworthy, Outcome, Status};
use crate::grammar::GrammarCell;
use crate::vocabulary::VocabularyCell;
use crate::{object, pointer};

/// The calls that run the matcher, which firmware without a grammar must not link.
pub(super) struct Constraint {
    pub sample: unsafe fn(&mut Core, &mut Whole<'_, '_>, &mut Call<'_>) -> Outcome,
    pub accept: fn(&mut Core, u32, &mut Note) -> Outcome,
    pub reset: fn(&mut Core),
    storage: Range<usize>,
}

impl State {
    fn matcher(&mut self) -> Outcome<&mut Matcher<'static, &'static mut [u16]>> {
        self.core.matcher_mut().ok_or(Fault::NoGrammar)
    }
}

/// `request` is of no further use, and so may be lent what lasts only for this call.
unsafe fn sample(core: &mut Core, request: &mut Whole<'_, '_>, call: &mut Call<'_>) -> Outcome {
    let outcome = core.lend_grammar(|sampler, mask, texts| {
        let request = &mut *ptr::from_mut(request).cast::<Whole<'_, '_>>();
        request.set_grammar(mask, texts);
        (call.options.sample)(sampler, request, call)
    });
    outcome.ok_or(Fault::NoGrammar)?.noted(call.note)?
}

/// From here on, proposes only tokens that continue a text of `grammar`, and an end token only once
/// that is complete. It keeps the two objects' tables, and `words` words of `storage`.
///
/// 1,280 words do for JSON. More are faster, and never change a token. To use the present grammar's
/// storage again, clear that grammar first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_grammar(
    sampler: *mut SamplerCell,
    grammar: *const GrammarCell,
    vocabulary: *const VocabularyCell,
    storage: *mut u16,
    words: usize,
) -> Status {
    with(sampler, |state, note| {
        let (grammar, vocabulary) = (*object::read(grammar)?, *object::read(vocabulary)?);
        let addresses = pointer::addresses(storage, words);
        if state.constraint.as_ref().is_some_and(|old| pointer::overlap(&old.storage, &addresses)) {
            return Err(Fault::StorageInUse);
        }
        // Not `noted`, which would move the matcher once more.
        match Matcher::new(grammar, vocabulary, pointer::slice_mut(storage, words)?) {
            Ok(matcher) => state.core.set_matcher(Some(matcher)),
            Err(ref error) => return Err(error.note(note)),
        };
        state.constraint = Some(Constraint {
            sample,
            accept: |core, token, note| core.accept(token, true).noted(note),
            reset: |core| core.matcher_mut().into_iter().for_each(Matcher::reset),
            storage: addresses,
        });
        Ok(())
    })
}

/// Removes the grammar, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_clear_grammar(sampler: *mut SamplerCell) -> Status {
    with(sampler, |state, _| {
        state.core.set_matcher(None);
        state.constraint = None;
        Ok(())
    })
}

/// Says whether the text so far matches the whole grammar. More may still follow: 12 is complete.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_is_complete(
    sampler: *mut SamplerCell,
    is_complete: *mut bool,
) -> Status {
    with(sampler, |state, _| {
        pointer::out(is_complete)?.write(state.matcher()?.is_complete());
        Ok(())
    })
}

/// Sets bit token % 32 of word token / 32 for each token that the grammar allows next, and clears
/// the others. Sampling does not need this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_allowed(
    sampler: *mut SamplerCell,
    words: *mut u32,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        state.matcher()?.fill_mask(pointer::slice_mut(words, count)?).noted(note)
    })
}

/// From here on, allows only tokens after which the text can be completed and ended within
/// `tokens`, the end token included; 0 lifts the limit. It is saved, and a reset renews it.
///
/// It takes a quarter as many words of the grammar's storage as the grammar's table has bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_limit(sampler: *mut SamplerCell, tokens: u32) -> Status {
    with(sampler, |state, note| {
        state.matcher()?.set_limit(Some(tokens).filter(|&it| it > 0)).noted(note)
    })
}

/// Writes up to `room` tokens that the grammar forces next, and their `count`. They need no logits:
/// accept each, and ask again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_forced_tokens(
    sampler: *mut SamplerCell,
    tokens: *mut u32,
    room: usize,
    count: *mut usize,
) -> Status {
    with(sampler, |state, note| {
        let (tokens, count) = (pointer::slice_mut(tokens, room)?, pointer::out(count)?);
        count.write(state.matcher()?.forced_tokens(tokens).noted(note)?.len());
        Ok(())
    })
}

/// Writes up to `room` bytes that the grammar forces next, and their `length`. No 0 follows them,
/// and they may end inside a character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_forced_bytes(
    sampler: *mut SamplerCell,
    bytes: *mut c_char,
    room: usize,
    length: *mut usize,
) -> Status {
    with(sampler, |state, note| {
        let (bytes, length) = (pointer::slice_mut(bytes.cast(), room)?, pointer::out(length)?);
        length.write(state.matcher()?.forced_bytes(bytes).noted(note)?.len());
        Ok(())
    })
}
