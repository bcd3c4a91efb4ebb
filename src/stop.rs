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

use core::fmt;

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
            progress: Progress::default(),
        }
    }

    /// Forgets the text so far.
    pub fn reset(&mut self) {
        *self = Self::before_text(self.strings, self.sequences);
    }

    /// Adds a token to the text. Once a stop has matched, it stays so until [`reset`](Self::reset).
    pub fn push(&mut self, token: u32, bytes: &[u8]) -> Progress {
        if self.progress.stop.is_some() {
            self.progress.hold = self.progress.hold.saturating_add(bytes.len());
            return self.progress;
        }
        let by_tokens = self.push_token(token, bytes);
        let by_bytes = self.push_bytes(bytes);
        self.progress = match (by_tokens.stop, by_bytes.stop) {
            (Some(_), None) => by_tokens,
            (None, Some(_)) => by_bytes,
            _ if by_tokens.hold > by_bytes.hold => by_tokens,
            _ => by_bytes,
        };
        self.progress
    }

    fn push_token(&mut self, token: u32, bytes: &[u8]) -> Progress {
        let length = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        let mut carried = u32::from(self.character.unfinished);
        for reach in &mut self.reach {
            carried = core::mem::replace(reach, carried.saturating_add(length));
        }
        let matched = advance(self.sequences, &mut self.held_tokens, token);
        let tokens = matched.map_or(self.held_tokens.len(), |(_, tokens)| tokens);
        let hold = self.reach.get(tokens.wrapping_sub(1)).map_or(0, |&reach| reach as usize);
        Progress { stop: matched.map(|(index, _)| Stop::Sequence(index)), hold }
    }

    fn push_bytes(&mut self, mut bytes: &[u8]) -> Progress {
        while let Some((&byte, rest)) = bytes.split_first() {
            self.character.push(byte);
            if let Some((index, length)) = advance(self.strings, &mut self.held_bytes, byte) {
                return Progress { stop: Some(Stop::String(index)), hold: length + rest.len() };
            }
            bytes = rest;
        }
        Progress { stop: None, hold: self.held_bytes.len().max(self.character.unfinished.into()) }
    }
}

/// Returns the index and length of the longest stop that `held` and `item` end with. If there is
/// none, `held` becomes the longest start of a stop that they end with.
fn advance<'a, T: PartialEq, S: AsRef<[T]>>(
    stops: &'a [S],
    held: &mut &'a [T],
    item: T,
) -> Option<(usize, usize)> {
    let before = core::mem::take(held);
    for dropped in 0..before.len() + 1 {
        let tail = before.get(dropped..).unwrap_or_default();
        for (index, stop) in stops.iter().map(S::as_ref).enumerate() {
            if stop.get(tail.len()) != Some(&item) || !stop.starts_with(tail) {
                continue;
            }
            if stop.len() == tail.len() + 1 {
                return Some((index, stop.len()));
            }
            if held.is_empty() {
                *held = stop.get(..tail.len() + 1).unwrap_or_default();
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
