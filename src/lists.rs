//! The lists that a sampler owns, packed into one array of words.
//!
//! Each list is a record: a header (the list's name in the top byte, then its length in words)
//! and a body. The name is the [`List`]'s code, and its [`Kind`] says what the body holds.

use core::ops::Range;
use core::{iter, mem};

use heapless::VecView;

use crate::MAX_VOCABULARY;
use crate::error::Problem;
use crate::stage::{Kind, List};

const LENGTH_BITS: u32 = 24;
pub(crate) const MAX_LIST_WORDS: usize = (1 << LENGTH_BITS) - 1;
/// Set in the name of a list of breakers. The rest of a name counts stages of that kind.
const BREAKERS: u8 = List::Breakers.code();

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

    pub fn body(self, name: u8) -> &'a [u32] {
        let record = self.find(name);
        self.0.get(record.start + 1..record.end).unwrap_or_default()
    }

    pub fn bias(self, nth: u8) -> &'a [[u32; 2]] {
        self.body(nth).as_chunks().0
    }

    pub fn breakers(self, nth: u8) -> Sequences<'a> {
        Sequences(self.body(BREAKERS | nth))
    }
}

/// The entries of a list in which each starts with its length.
#[derive(Clone)]
pub(crate) struct Sequences<'a>(pub &'a [u32]);

impl<'a> Iterator for Sequences<'a> {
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

/// Checks the words of a list of this kind, and that its tokens are in the vocabulary.
pub(crate) fn check(
    kind: Kind,
    words: &mut dyn Iterator<Item = u32>,
    vocabulary: usize,
) -> Result<(), Problem> {
    let require = |holds: bool| if holds { Ok(()) } else { Err(Problem::BadList) };
    let mut token = 0;
    while let Some(first) = words.next() {
        let len = match kind {
            Kind::Tokens | Kind::Bias => {
                require(first >= mem::replace(&mut token, first) || kind == Kind::Tokens)?;
                Problem::check_token(token, vocabulary)?;
                u32::from(kind == Kind::Bias)
            }
            Kind::Positions => require(first == 2).map(|()| 2)?,
            _ => require(first > u32::from(kind == Kind::SequenceBias)).map(|()| first)?,
        };
        for left in (0..len).rev() {
            let word = words.next().ok_or(Problem::BadList)?;
            match (kind, left) {
                (Kind::Breakers, _) | (Kind::Positions, 1) => {}
                (Kind::Texts, _) => require(word <= u8::MAX.into())?,
                (Kind::Bias | Kind::SequenceBias, 0) => {
                    check_bias_entry(token, f32::from_bits(word), vocabulary)?;
                }
                _ => {
                    token = word;
                    Problem::check_token(token, vocabulary)?;
                }
            }
        }
    }
    Ok(())
}

/// Whether saved words are records as the setters write them.
pub(crate) fn are_sound(mut words: impl ExactSizeIterator<Item = u32>) -> bool {
    let mut names = 0_u64;
    while let Some(header) = words.next() {
        let (name, len) = ((header >> LENGTH_BITS) as u8, header as usize & MAX_LIST_WORDS);
        // The breakers' names follow all the others, which are below 48.
        let bit = 1 << (if name < BREAKERS { name } else { name - (BREAKERS - 48) } % 64);
        let is_sound = names & bit == 0
            && len <= words.len()
            && List::named(name).is_some_and(|(list, _)| {
                check(list.kind(), &mut words.by_ref().take(len), MAX_VOCABULARY).is_ok()
            });
        if !is_sound {
            return false;
        }
        names |= bit;
    }
    true
}

/// Replaces the list of this name with checked words.
pub(crate) fn set(
    words: &mut VecView<u32>,
    (list, nth): (List, u8),
    body: impl Iterator<Item = u32> + Clone,
) -> Result<(), Problem> {
    check(list.kind(), &mut body.clone(), MAX_VOCABULARY)?;
    replace(words, list.code() + nth, &|put| body.clone().for_each(put)).map(drop)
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
