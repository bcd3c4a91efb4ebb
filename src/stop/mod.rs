//! Stop strings and stop token sequences.
//!
//! A [`StopMatcher`] is told each token and its bytes. It says whether to stop, and how much of
//! the end of the text to hold back so that no part of a stop, and no half character, is shown.
//!
//! ```
//! use picosampler::stop::{Stop, StopMatcher};
//!
//! let mut stops = StopMatcher::new(&["\nUser:"], &[])?;
//! assert_eq!(stops.push(7, b"Hi.\nUs").hold, 3);
//! let progress = stops.push(9, b"er: so");
//! assert_eq!(progress.stop, Some(Stop::String(0)));
//! assert_eq!(progress.hold, "\nUser: so".len());
//! # Ok::<(), picosampler::stop::StopError>(())
//! ```

mod named;

use core::fmt;

#[cfg(feature = "grammar")]
use crate::vocabulary::Vocabulary;
use named::Named;

const MAX_STRING_BYTES: usize = 256;
const MAX_SEQUENCE_TOKENS: usize = 32;

/// Which stop matched, by its index in the list that it was given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stop {
    /// A stop string.
    String(usize),
    /// A stop token sequence.
    Sequence(usize),
}

/// Where the text stands after a token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// The stop that has matched, if one has.
    pub stop: Option<Stop>,
    /// How many bytes at the end of the whole text must not be shown. After a stop, they are the
    /// stop and all that follows it. Before one, they may yet be released: show them if the text
    /// ends for another reason.
    pub hold: usize,
}

/// Why a list of stops was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StopError {
    /// This stop is a string of over 256 bytes, or a sequence of over 32 tokens.
    TooLong(Stop),
}

impl fmt::Display for StopError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong(Stop::String(index)) => {
                write!(f, "shorten stop string {index} to {MAX_STRING_BYTES} bytes")
            }
            Self::TooLong(Stop::Sequence(index)) => {
                write!(f, "shorten stop sequence {index} to {MAX_SEQUENCE_TOKENS} tokens")
            }
        }
    }
}

impl core::error::Error for StopError {}

/// Watches generated text for stops, across token boundaries and inside tokens.
///
/// The string that ends first wins, however the text is split into tokens; of those that end
/// together, the longest, and then the first listed. If one token completes both a string and a
/// sequence, the one that starts first wins, and then the string.
#[derive(Clone, Debug)]
pub struct StopMatcher<'a, S = &'a str> {
    strings: &'a [S],
    sequences: &'a [&'a [u32]],
    // What is held is always the start of some stop, so it is borrowed from there and not copied.
    held_bytes: &'a [u8],
    held_tokens: &'a [u32],
    /// For each recent token, newest first, the bytes from the character that it starts in onwards.
    reach: [u32; MAX_SEQUENCE_TOKENS],
    character: Character,
    named: Named<'a>,
    progress: Progress,
}

impl<'a> StopMatcher<'a> {
    /// Watches for these strings and token sequences. Empty ones never match.
    ///
    /// # Errors
    /// If a string is over 256 bytes or a sequence over 32 tokens.
    pub fn new(strings: &'a [&'a str], sequences: &'a [&'a [u32]]) -> Result<Self, StopError> {
        Self::from_strings(strings, sequences)
    }
}

impl<'a, S: AsRef<[u8]>> StopMatcher<'a, S> {
    /// [`StopMatcher::new`] for strings of any type, such as `String`.
    ///
    /// # Errors
    /// As [`StopMatcher::new`].
    pub fn from_strings(strings: &'a [S], sequences: &'a [&'a [u32]]) -> Result<Self, StopError> {
        if let Some(index) = strings.iter().position(|it| it.as_ref().len() > MAX_STRING_BYTES) {
            return Err(StopError::TooLong(Stop::String(index)));
        }
        if let Some(index) = sequences.iter().position(|it| it.len() > MAX_SEQUENCE_TOKENS) {
            return Err(StopError::TooLong(Stop::Sequence(index)));
        }
        Ok(Self::before_text(strings, sequences))
    }

    fn before_text(strings: &'a [S], sequences: &'a [&'a [u32]]) -> Self {
        Self {
            strings,
            sequences,
            held_bytes: &[],
            held_tokens: &[],
            reach: [0; MAX_SEQUENCE_TOKENS],
            character: Character::default(),
            named: Named::default(),
            progress: Progress::default(),
        }
    }

    /// Forgets the text so far.
    pub fn reset(&mut self) {
        *self = Self::before_text(self.strings, self.sequences);
    }

    /// Adds a token to the text. Once a stop has matched, it stays so until [`reset`](Self::reset).
    ///
    /// A stop like `<|im_start|>` names a token without bytes, so this cannot see it. Use
    /// `push_token` if there is a vocabulary, and [`push_special`](Self::push_special) if not.
    pub fn push(&mut self, token: u32, bytes: &[u8]) -> Progress {
        if self.progress.stop.is_some() {
            self.progress.hold = self.progress.hold.saturating_add(bytes.len());
            return self.progress;
        }
        let by_tokens = self.follow_sequences(token, bytes);
        let by_bytes = self.follow_strings(bytes);
        self.settle(by_tokens, by_bytes)
    }

    /// Adds a special token, which has a name but adds no bytes to the text.
    ///
    /// It matches its whole name in a stop string, alone or with text around it. No stop matches a
    /// part of a name, and a token that no stop names at this point is passed over.
    pub fn push_special(&mut self, token: u32, name: &[u8]) -> Progress {
        if self.progress.stop.is_some() {
            return self.progress;
        }
        let by_tokens = self.follow_sequences(token, &[]);
        let by_name = match self.named.push_name(self.strings, self.held_bytes, name) {
            Some(found) => found.progress(0),
            None => self.follow_strings(&[]),
        };
        self.settle(by_tokens, by_name)
    }

    /// Adds a token by its bytes in `vocabulary`, or by its name if it is special. One that the
    /// vocabulary lacks has neither. This needs the `grammar` feature.
    #[cfg(feature = "grammar")]
    pub fn push_token(&mut self, vocabulary: Vocabulary<'_>, token: u32) -> Progress {
        match vocabulary.name(token) {
            Some(name) => self.push_special(token, name),
            None => self.push(token, vocabulary.bytes(token).unwrap_or_default()),
        }
    }

    fn settle(&mut self, by_tokens: Progress, by_bytes: Progress) -> Progress {
        self.progress = match (by_tokens.stop, by_bytes.stop) {
            (Some(_), None) => by_tokens,
            (None, Some(_)) => by_bytes,
            _ if by_tokens.hold > by_bytes.hold => by_tokens,
            _ => by_bytes,
        };
        self.progress
    }

    fn follow_sequences(&mut self, token: u32, bytes: &[u8]) -> Progress {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        let mut carried = u32::from(self.character.unfinished);
        for reach in &mut self.reach {
            carried = core::mem::replace(reach, carried.saturating_add(length));
        }
        let matched = advance(self.sequences, &mut self.held_tokens, &[token], |_| true);
        let tokens = matched.map_or(self.held_tokens.len(), |(_, tokens)| tokens);
        let hold = self.reach.get(tokens.wrapping_sub(1)).map_or(0, |&reach| reach as usize);
        Progress { stop: matched.map(|(index, _)| Stop::Sequence(index)), hold }
    }

    fn follow_strings(&mut self, mut bytes: &[u8]) -> Progress {
        while let Some((&byte, rest)) = bytes.split_first() {
            self.character.push(byte);
            let plain = advance(self.strings, &mut self.held_bytes, &[byte], |_| true)
                .map(|(index, length)| Found { index, length, bytes: length });
            let named = self.named.push_byte(self.strings, byte);
            let is_longest = |named: &Found| plain.is_none_or(|plain| named.length > plain.length);
            if let Some(found) = named.filter(is_longest).or(plain) {
                return found.progress(rest.len());
            }
            bytes = rest;
        }
        let held = self.held_bytes.len().max(self.named.held_bytes());
        Progress { stop: None, hold: held.max(self.character.unfinished.into()) }
    }
}

/// A stop string that has just ended.
#[derive(Clone, Copy)]
struct Found {
    index: usize,
    length: usize,
    /// How much of its length is in the text. The rest is names.
    bytes: usize,
}

impl Found {
    fn progress(self, bytes_after: usize) -> Progress {
        Progress { stop: Some(Stop::String(self.index)), hold: self.bytes + bytes_after }
    }
}

/// Returns the index and length of the longest stop that `held` and `items` end with. If there is
/// none, `held` becomes the longest start of a stop that they end with. Either takes all of
/// `items`, and only as many of those held as `may_keep` allows.
fn advance<'a, T: PartialEq, S: AsRef<[T]>>(
    stops: &'a [S],
    held: &mut &'a [T],
    items: &[T],
    may_keep: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    let before = core::mem::take(held);
    for kept in (0..before.len() + 1).rev().filter(|&kept| may_keep(kept)) {
        let (tail, length) = (before.get(before.len() - kept..)?, kept + items.len());
        for (index, stop) in stops.iter().map(S::as_ref).enumerate() {
            let goes_on = stop.get(kept..length).is_some_and(|next| next.iter().eq(items));
            if !goes_on || !stop.starts_with(tail) {
                continue;
            }
            if stop.len() == length {
                return Some((index, length));
            }
            if held.is_empty() {
                *held = stop.get(..length).unwrap_or_default();
            }
        }
    }
    None
}

/// The UTF-8 character that the text ends in the middle of.
#[derive(Clone, Copy, Debug, Default)]
struct Character {
    /// Its bytes so far, or 0 between characters.
    unfinished: u8,
    length: u8,
}

impl Character {
    fn push(&mut self, byte: u8) {
        match byte {
            0xC2..=0xF4 => *self = Self { unfinished: 1, length: byte.leading_ones() as u8 },
            0x80..=0xBF if self.unfinished + 1 < self.length => self.unfinished += 1,
            _ => *self = Self::default(),
        }
    }
}
