//! Other number formats, turned into `f32` before sampling.
//!
//! The core could read them in place, but its loops for each format would add 7 KB to the download.
//! The tokens are the same, since this is the core's own conversion.

use core::slice;

use picosampler::{Bf16, F16, Format, Scaled};

/// Converts `len` logits, in a format numbered as in `js/logits.ts`. False if the scale is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn widen(
    format: u8,
    from: usize,
    len: usize,
    to: *mut f32,
    scale: f32,
    zero: i32,
) -> bool {
    unsafe {
        let to = slice::from_raw_parts_mut(to, len);
        match format {
            1 => convert(F16, from, to),
            2 => convert(Bf16, from, to),
            3 => convert(Scaled::<i8>::new(scale).zero_point(zero), from, to),
            4 => convert(Scaled::<i16>::new(scale).zero_point(zero), from, to),
            _ => convert(Scaled::<i32>::new(scale).zero_point(zero), from, to),
        }
    }
}

unsafe fn convert<F: Format>(format: F, from: usize, to: &mut [f32]) -> bool {
    let from = unsafe { slice::from_raw_parts(from as *const F::Raw, to.len()) };
    to.iter_mut().zip(from).for_each(|(logit, &raw)| *logit = format.score(raw));
    format.is_valid()
}
