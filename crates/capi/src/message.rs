//! The calls that belong to no object.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Write};

use crate::fault::{Fault, Status};
use crate::{PICOSAMPLER_VERSION, object, pointer};

/// Gives the PICOSAMPLER_VERSION that the archive was built with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_version(version: *mut u32) -> Status {
    object::status_of(|| pointer::out(version).map(|out| _ = out.write(PICOSAMPLER_VERSION)))
}

/// Copies out what went wrong and what to change, as a C string of UTF-8.
///
/// `status` is what the last call on `object`, its first argument, returned. `object` may be NULL
/// or not set up; the message is then a general one. 256 bytes hold a message. If `size` does not,
/// the text is cut and the status is PICOSAMPLER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_message(
    status: i32,
    object: *const c_void,
    buffer: *mut c_char,
    size: usize,
) -> Status {
    object::status_of(|| {
        let buffer = pointer::slice_mut(buffer.cast::<u8>(), size)?;
        let (_, room) = buffer.split_last_mut().ok_or(Fault::Cut)?;
        let (len, is_whole) =
            print(room, &Message { status, last: object::last_fault(object.cast()) });
        buffer.get_mut(len).into_iter().for_each(|end| *end = 0);
        if is_whole { Ok(()) } else { Err(Fault::Cut) }
    })
}

/// Stands before the fault of a set-up whose own status was not looked at.
/// cbindgen:ignore
const NOT_SET_UP: &str = "not set up, because ";
/// The longest text that fits after that in the 256 bytes which the header promises.
/// cbindgen:ignore
pub const LONGEST: usize = 255 - NOT_SET_UP.len();

struct Message {
    status: i32,
    last: Option<object::LastFault>,
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = match &self.last {
            Some(last) if last.fault.status() as i32 == self.status => last,
            Some(last)
                if last.is_of_set_up && self.status == Status::PicosamplerNotSetUp as i32 =>
            {
                f.write_str(NOT_SET_UP)?;
                last
            }
            _ => return f.write_str(Status::advice(self.status)),
        };
        match last.fault.words() {
            Some(words) => f.write_str(words),
            None => last.note.fmt(f),
        }
    }
}

/// As an argument, a bare `str` would link the code that pads it.
pub struct Plain(pub &'static str);

impl fmt::Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Writes as many whole characters as fit. Returns their bytes, and whether that was all.
pub fn print(buffer: &mut [u8], text: &dyn fmt::Display) -> (usize, bool) {
    let (size, mut rest) = (buffer.len(), Rest(buffer));
    let is_whole = write!(rest, "{text}").is_ok();
    (size - rest.0.len(), is_whole)
}

/// Where a piece of the core's messages ends in advice for Rust, the advice for C.
/// cbindgen:ignore
const REWORDED: [(&str, &str); 15] = [
    ("its LISTS capacity or lend the list with each request", "the lists capacity"),
    (", or set the vocabulary size", ""),
    ("; lend them", "; call picosampler_set_vocabulary"),
    ("lend the tokens' texts if it has none", "call picosampler_set_vocabulary if it has no text"),
    ("; lend one", "; call picosampler_sample_guided"),
    (
        "mark that once the prompt is accepted",
        "call picosampler_accept_prompt, even with no tokens",
    ),
    ("; set them", "; set PICOSAMPLER_LIST_ENCODER_INPUT"),
    ("a slice or a stream", "a row or a stream"),
    ("; begin another", "; call picosampler_cancel, and begin another"),
    (
        "the request does not lend this stage; lend it with every call",
        "it is for Rust only; set another chain",
    ),
    ("Grammar::storage_bound is enough", "37 times the text's length and 512 bytes are enough"),
    (
        "Grammar::limit_words to the matcher's ",
        "a word for every 4 bytes of the grammar's table to the storage's ",
    ),
    ("the matcher's storage above ", "the grammar's storage above "),
    (", or --help for the list", ""),
    ("--help lists the flags", "give only sampling flags"),
];

struct Rest<'a>(&'a mut [u8]);

impl Rest<'_> {
    fn put(&mut self, text: &str) -> fmt::Result {
        let fits = |&len: &usize| len <= self.0.len() && text.is_char_boundary(len);
        let len = (0..=text.len()).rfind(fits).unwrap_or(0);
        let place = self.0.split_off_mut(..len).unwrap_or_default();
        place.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        if len == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Write for Rest<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let reworded = REWORDED.iter().find_map(|&(rust, c)| Some((text.strip_suffix(rust)?, c)));
        let (start, end) = reworded.unwrap_or((text, ""));
        self.put(start)?;
        self.put(end)
    }
}
