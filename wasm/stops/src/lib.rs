//! The WebAssembly half of `picosampler/stops`, small enough to lie inside the JavaScript.
//!
//! It keeps nothing between calls. `js/stops/matcher.ts` holds each matcher as bytes, together with
//! its stops, and copies them to one fixed address for a call.
//!
//! # Safety
//!
//! Every export trusts that file: an address holds what its type says.

#![no_std]

use core::mem::MaybeUninit;
use core::slice;

use picosampler::stop::{Stop, StopError, StopMatcher};

type Matcher = StopMatcher<'static, &'static [u8]>;

/// An address and a count of items.
type Span = [usize; 2];

/// Turns spans into slices, in place.
unsafe fn slices<T>(spans: *mut Span, count: usize) -> &'static [&'static [T]] {
    const { assert!(size_of::<&[T]>() == size_of::<Span>()) };
    let slices = spans.cast::<&[T]>();
    unsafe {
        for index in 0..count {
            let [address, len] = spans.add(index).read();
            slices.add(index).write(slice::from_raw_parts(address as *const T, len));
        }
        slice::from_raw_parts(slices, count)
    }
}

/// A stop's place among the strings and then the sequences, from 1. None is 0.
fn place(stop: Option<Stop>, strings: usize) -> usize {
    match stop {
        Some(Stop::String(index)) => 1 + index,
        Some(Stop::Sequence(index)) => 1 + strings + index,
        _ => 0,
    }
}

#[unsafe(no_mangle)]
extern "C" fn matcher_bytes() -> usize {
    size_of::<Matcher>()
}

/// Makes a matcher, or returns the place of a stop that is too long.
#[unsafe(no_mangle)]
unsafe extern "C" fn create(
    out: &mut MaybeUninit<Matcher>,
    spans: *mut Span,
    strings: usize,
    sequences: usize,
) -> usize {
    let stops = unsafe { (slices(spans, strings), slices(spans.add(strings), sequences)) };
    match Matcher::from_strings(stops.0, stops.1) {
        Ok(matcher) => _ = out.write(matcher),
        Err(StopError::TooLong(stop)) => return place(Some(stop), strings),
        Err(_) => return 1,
    }
    0
}

/// Adds a token by its bytes or its name. Writes the matched stop's place, and the bytes to hold.
#[unsafe(no_mangle)]
unsafe extern "C" fn push(
    matcher: &mut Matcher,
    token: u32,
    text: *const u8,
    len: usize,
    is_name: bool,
    strings: usize,
    out: &mut [usize; 2],
) {
    let text = unsafe { slice::from_raw_parts(text, len) };
    let progress =
        if is_name { matcher.push_special(token, text) } else { matcher.push(token, text) };
    *out = [place(progress.stop, strings), progress.hold];
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
