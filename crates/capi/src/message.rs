//! The calls that belong to no object.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Write};

use crate::fault::{Cause, Status};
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
        let too_small = Status::PicosamplerTooSmall.because(Cause::Unknown);
        let buffer = pointer::slice_mut(buffer.cast::<u8>(), size)?;
        let (_, room) = buffer.split_last_mut().ok_or(too_small)?;
        let fault = object::last_fault(object.cast()).filter(|fault| fault.status as i32 == status);
        let (len, is_whole) = match fault {
            Some(fault) => print(room, &fault),
            None => print(room, &Plain(Status::advice(status))),
        };
        buffer.get_mut(len).into_iter().for_each(|end| *end = 0);
        if is_whole { Ok(()) } else { Err(too_small) }
    })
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

struct Rest<'a>(&'a mut [u8]);

impl Write for Rest<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = |&len: &usize| len <= self.0.len() && text.is_char_boundary(len);
        let len = (0..=text.len()).rfind(fits).unwrap_or(0);
        let place = self.0.split_off_mut(..len).unwrap_or_default();
        place.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        if len == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
