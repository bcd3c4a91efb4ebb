//! The lists that a sampler copies into its own memory.

use core::ffi::c_char;
use core::iter::once;

use picosampler::List;
use picosampler::declared::Kind;

use super::{SamplerCell, with};
use crate::fault::{Fault, Noted, Outcome, Status};
use crate::pointer;

/// What to add to a token's logit. -INFINITY bans the token, and INFINITY forces it.
#[repr(C)]
pub struct BiasEntry {
    token: u32,
    value: f32,
}

/// Tokens in a row.
#[repr(C)]
pub struct Sequence {
    tokens: *const u32,
    count: usize,
}

/// Replaces the bias list, which takes a word of `lists` and two for each entry. `nth` is 0, unless
/// the chain has several logit_bias stages. A chain without one adds the list first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_bias(
    sampler: *mut SamplerCell,
    nth: usize,
    entries: *const BiasEntry,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let entries = pointer::slice(entries, count)?;
        let pairs = entries.iter().map(|entry| (entry.token, entry.value));
        state.sampler().set_nth_bias_from(nth, |add| pairs.clone().for_each(add)).noted(note)
    })
}

/// Replaces the sequences over which no repeat reaches, for the `nth` dry stage from 0. They take a
/// word of `lists`, and each its length and one more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_breakers(
    sampler: *mut SamplerCell,
    nth: usize,
    breakers: *const Sequence,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let breakers = sequences(breakers, count)?;
        state.sampler().set_nth_breakers_from(nth, |add| breakers.clone().for_each(add)).noted(note)
    })
}

/// Replaces a list of tokens, such as PICOSAMPLER_LIST_END_TOKENS. It takes a word of `lists`, and
/// one for each token. A stage whose list is empty does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_tokens(
    sampler: *mut SamplerCell,
    list: u32,
    tokens: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let list = named(list, &[Kind::Tokens])?;
        state.sampler().set_tokens(list, pointer::slice(tokens, count)?).noted(note)
    })
}

/// Replaces a list of sequences, such as PICOSAMPLER_LIST_BANNED_SEQUENCES. They take room as
/// breakers do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_sequences(
    sampler: *mut SamplerCell,
    list: u32,
    items: *const Sequence,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let list = named(list, &[Kind::Sequences, Kind::Positions])?;
        let words =
            sequences(items, count)?.flat_map(|it| once(it.len() as u32).chain(it.iter().copied()));
        state.sampler().set_list_from(list, words).noted(note)
    })
}

/// Replaces the sequences of sequence_bias, and the value that each adds to its last token. They
/// take a word of `lists`, and each its length and two more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_sequence_bias(
    sampler: *mut SamplerCell,
    items: *const Sequence,
    values: *const f32,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let entries = sequences(items, count)?.zip(pointer::slice(values, count)?);
        let words = entries.flat_map(|(tokens, value)| {
            once(tokens.len() as u32 + 1).chain(tokens.iter().copied()).chain([value.to_bits()])
        });
        state.sampler().set_list_from(List::SequenceBias, words).noted(note)
    })
}

/// Replaces the texts of banned_phrases, which needs a grammar or picosampler_set_vocabulary. They
/// take a word of `lists`, and each one for every byte and one more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_banned_phrases(
    sampler: *mut SamplerCell,
    phrases: *const *const c_char,
    count: usize,
) -> Status {
    with(sampler, |state, note| {
        let phrases = pointer::texts(phrases, count)?.iter().map(AsRef::as_ref);
        let words =
            phrases.flat_map(|it| once(it.len() as u32).chain(it.iter().map(|&byte| byte.into())));
        state.sampler().set_list_from(List::BannedPhrases, words).noted(note)
    })
}

fn named(code: u32, kinds: &[Kind]) -> Outcome<List> {
    let list = u8::try_from(code).ok().and_then(List::of_code);
    list.filter(|list| kinds.contains(&list.kind())).ok_or(Fault::List)
}

unsafe fn sequences<'a>(
    sequences: *const Sequence,
    count: usize,
) -> Outcome<impl Iterator<Item = &'a [u32]> + Clone> {
    let each =
        pointer::slice(sequences, count)?.iter().map(|it| pointer::slice(it.tokens, it.count));
    each.clone().try_for_each(|tokens| tokens.map(drop))?;
    Ok(each.flatten())
}
