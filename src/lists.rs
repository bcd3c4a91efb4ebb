//! The bias lists and DRY breakers that a sampler owns, packed into one array of words.
//!
//! Each list is a record: a header (the list's name in the top byte, then its length in words)
//! and a body. A bias entry is a token and the bits of its value, sorted by token. A breaker is a
//! length and that many tokens.

use core::ops::Range;
use core::{iter, mem};

use heapless::VecView;

use crate::error::Problem;
use crate::{MAX_STAGES, MAX_VOCABULARY};

const LENGTH_BITS: u32 = 24;
pub(crate) const MAX_LIST_WORDS: usize = (1 << LENGTH_BITS) - 1;
/// Set in the name of a list of breakers. The rest of a name counts stages of that kind.
const BREAKERS: u8 = 0x80;

#[derive(Clone, Copy)]
pub(crate) struct Lists<'a>(pub &'a [u32]);

impl<'a> Lists<'a> {
    /// Where the record lies, header included; empty if there is none.
    fn find(self, name: u8) -> Range<usize> {
        let mut start = 0;
        while let Some(&header) = self.0.get(start) {
            let end = start + 1 + (header as usize & MAX_LIST_WORDS);
            if header >> LENGTH_BITS == u32::from(name) {
                return start..end;
            }
            start = end;
        }
        0..0
    }

    fn body(self, name: u8) -> &'a [u32] {
        let record = self.find(name);
        self.0.get(record.start + 1..record.end).unwrap_or_default()
    }

    pub fn bias(self, nth: u8) -> &'a [[u32; 2]] {
        self.body(nth).as_chunks().0
    }

    pub fn breakers(self, nth: u8) -> Breakers<'a> {
        Breakers(self.body(BREAKERS | nth))
    }
}

pub(crate) struct Breakers<'a>(&'a [u32]);

impl<'a> Iterator for Breakers<'a> {
    type Item = &'a [u32];

    fn next(&mut self) -> Option<&'a [u32]> {
        let len = *self.0.split_off_first()?;
        self.0.split_off(..len as usize)
    }
}

/// Gives each entry of a list to a callback, and does the same when it is called again.
type Listing<'l, Entry> = &'l dyn Fn(&mut dyn FnMut(Entry));
type BreakerListing<'l> = &'l dyn Fn(&mut dyn FnMut(&[u32]));

pub(crate) fn set_bias(
    words: &mut VecView<u32>,
    nth: u8,
    bias: Listing<'_, (u32, f32)>,
) -> Result<(), Problem> {
    let mut checked = Ok(());
    bias(&mut |(token, value)| {
        checked = checked.and(check_bias_entry(token, value, MAX_VOCABULARY));
    });
    checked?;
    let body = replace(words, nth, &|put| {
        bias(&mut |(token, value)| [token, value.to_bits()].into_iter().for_each(&mut *put));
    })?;
    let entries = body.as_chunks_mut::<2>().0;
    if !entries.is_sorted_by_key(|entry| entry[0]) {
        sort_by_token(entries);
        if !entries.is_sorted_by(|before, after| before[0] < after[0]) {
            order_repeats(entries, bias);
        }
    }
    Ok(())
}

/// Splits the entries by each bit of their tokens, highest first: linear, and with no storage.
fn sort_by_token(entries: &mut [[u32; 2]]) {
    for bit in (0..MAX_VOCABULARY.ilog2()).rev() {
        // The entries so far with the same higher bits have this one set from `split` on.
        let (mut higher_bits, mut split) = (0, 0);
        for at in 0..entries.len() {
            let Some(&entry @ [token, _]) = entries.get(at) else { break };
            if mem::replace(&mut higher_bits, token >> bit >> 1) != higher_bits {
                split = at;
            }
            let Some(displaced) = entries.get_mut(split).map(|it| mem::replace(it, entry)) else {
                break;
            };
            entries.get_mut(at).into_iter().for_each(|slot| *slot = displaced);
            split += usize::from(token >> bit & 1 == 0);
        }
    }
}

/// Gives each token's entries their values in the order listed, on which their rounded sum depends.
fn order_repeats(entries: &mut [[u32; 2]], bias: Listing<'_, (u32, f32)>) {
    // A token moves up a bit to make room for "not yet given its value". The list stays sorted.
    entries.iter_mut().for_each(|[token, _]| *token = *token << 1 | 1);
    bias(&mut |(token, value)| {
        let waiting = token << 1 | 1;
        let at = entries.partition_point(|entry| entry[0] < waiting);
        if let Some(entry) = entries.get_mut(at).filter(|entry| entry[0] == waiting) {
            *entry = [token << 1, value.to_bits()];
        }
    });
    entries.iter_mut().for_each(|[token, _]| *token >>= 1);
}

pub(crate) fn set_breakers(
    words: &mut VecView<u32>,
    nth: u8,
    breakers: BreakerListing<'_>,
) -> Result<(), Problem> {
    let body = replace(words, BREAKERS | nth, &|put| {
        breakers(&mut |breaker| {
            if !breaker.is_empty() {
                iter::once(breaker.len() as u32).chain(breaker.iter().copied()).for_each(&mut *put);
            }
        });
    });
    body.map(drop)
}

pub(crate) fn check_bias_entry(token: u32, value: f32, vocabulary: usize) -> Result<(), Problem> {
    if value.abs().to_bits() > f32::INFINITY.to_bits() {
        return Err(Problem::NanBias { token });
    }
    Problem::check_token(token, vocabulary)
}

/// Whether saved words are records as [`set_bias`] and [`set_breakers`] write them.
pub(crate) fn are_sound(mut words: impl Iterator<Item = u32>) -> bool {
    let mut names = 0_u32;
    while let Some(header) = words.next() {
        let name = (header >> LENGTH_BITS) as u8;
        let (nth, are_breakers) = (usize::from(name & !BREAKERS), name & BREAKERS != 0);
        let bit = 1 << (nth % MAX_STAGES + MAX_STAGES * usize::from(are_breakers));
        if nth >= MAX_STAGES || names & bit != 0 {
            return false;
        }
        names |= bit;
        let (mut left, mut previous) = (header as usize & MAX_LIST_WORDS, 0);
        while left > 0 {
            let (Some(first), Some(second)) = (words.next(), words.next()) else { return false };
            let len = if are_breakers { (first as usize).saturating_add(1) } else { 2 };
            let is_sound = if are_breakers {
                first > 0 && len <= left && (2..len).all(|_| words.next().is_some())
            } else {
                first >= mem::replace(&mut previous, first)
                    && check_bias_entry(first, f32::from_bits(second), MAX_VOCABULARY).is_ok()
            };
            let Some(rest) = left.checked_sub(len).filter(|_| is_sound) else { return false };
            left = rest;
        }
    }
    true
}

/// Swaps in a record with this body, or changes nothing if it does not fit.
fn replace<'w>(
    words: &'w mut VecView<u32>,
    name: u8,
    body: Listing<'_, u32>,
) -> Result<&'w mut [u32], Problem> {
    let mut len = 0_usize;
    body(&mut |_| len = len.saturating_add(1));
    let old = Lists(words).find(name);
    let others = words.len() - old.len();
    let needed = others.saturating_add(len).saturating_add(usize::from(len > 0));
    if needed > words.capacity() {
        return Err(Problem::ListsFull { needed, capacity: words.capacity() });
    }
    for to in old.start..others {
        if let Some(&word) = words.get(to + old.len())
            && let Some(slot) = words.get_mut(to)
        {
            *slot = word;
        }
    }
    words.truncate(others);
    if len > 0 {
        // There is room, as checked above, unless the listing has grown since. The header is
        // written last, so that it is right even then.
        let _ = words.push(0);
        body(&mut |word| _ = words.push(word));
        if let Some([header, body @ ..]) = words.get_mut(others..) {
            *header = u32::from(name) << LENGTH_BITS | body.len() as u32;
        }
    }
    Ok(words.get_mut(others + 1..).unwrap_or_default())
}
