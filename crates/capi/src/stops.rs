//! Stop strings.

use core::ffi::c_char;

use picosampler::stop::{Progress, Stop, StopMatcher};

use crate::fault::{Fault, Noted, Outcome, Status};
use crate::object::{self, Cell, Kind};
use crate::pointer::{self, Text};
use crate::vocabulary::VocabularyCell;

pub const PICOSAMPLER_STOPS_WORDS_: usize = 84;

/// Watches a text for stop strings, across tokens and inside them.
#[repr(C)]
pub struct StopsCell {
    opaque: u64,
}

impl Cell for StopsCell {
    type Body = StopMatcher<'static, Text>;
    const KIND: Kind = Kind::Stops;
    const WORDS: usize = PICOSAMPLER_STOPS_WORDS_;
}

/// Sets up stops for a new text. It keeps the array and its strings, each of up to 256 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_stops_init(
    stops: *mut StopsCell,
    size: usize,
    strings: *const *const c_char,
    count: usize,
) -> Status {
    object::set_up(stops, size, |note| {
        StopMatcher::from_strings(pointer::texts(strings, count)?, &[]).noted(note)
    })
}

/// Adds bytes to the text. `matched` becomes the index of the string that has matched, or -1.
///
/// `hold` becomes the number of bytes at the end of the whole text that must not be shown. After a
/// match, they are the string and what follows it. Before one, they may yet be released: show them
/// if the text ends for another reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_stops_push(
    stops: *mut StopsCell,
    bytes: *const c_char,
    length: usize,
    matched: *mut i32,
    hold: *mut usize,
) -> Status {
    object::with(stops, |stops, _| {
        let bytes = pointer::slice(bytes.cast(), length)?;
        // Only stop sequences, of which there are none, look at the token.
        tell(matched, hold, || stops.push(0, bytes))
    })
}

/// The same with a token's bytes. A special token adds none, but matches its name in a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_stops_push_token(
    stops: *mut StopsCell,
    vocabulary: *const VocabularyCell,
    token: u32,
    matched: *mut i32,
    hold: *mut usize,
) -> Status {
    object::with(stops, |stops, _| {
        let vocabulary = *object::read(vocabulary)?;
        vocabulary.bytes(token).ok_or(Fault::Outside)?;
        tell(matched, hold, || stops.push_token(vocabulary, token))
    })
}

unsafe fn tell(matched: *mut i32, hold: *mut usize, push: impl FnOnce() -> Progress) -> Outcome {
    let (matched, hold) = (pointer::out(matched)?, pointer::out(hold)?);
    let progress = push();
    matched.write(if let Some(Stop::String(index)) = progress.stop { index as i32 } else { -1 });
    hold.write(progress.hold);
    Ok(())
}
