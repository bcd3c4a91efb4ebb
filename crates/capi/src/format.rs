//! Logits in any number format. A format is a symbol, so firmware links only those that it names.

use core::ffi::{c_int, c_void};

use picosampler::lent::AnyLogits;
use picosampler::{Bf16, F16, F32, Scaled, TryLogits, TryStream};

use crate::fault::{Fault, Note, Outcome};
use crate::{object, pointer};

/// How logits are stored. Give the address of picosampler_f32 or one of its kin.
pub struct Format {
    row: unsafe fn(&Row, WithRow<'_>) -> Outcome,
    stream: unsafe fn(&Stream, &mut Note, WithStream<'_>) -> Outcome,
}

/// cbindgen:ignore
type WithRow<'a> = &'a mut dyn FnMut(AnyLogits<'_>) -> Outcome;
/// cbindgen:ignore
type WithStream<'a> = &'a mut dyn FnMut(TryLogits<'_>, &mut Note) -> Outcome;

/// Logits that lie in memory.
#[repr(C)]
pub struct Row {
    size: usize,
    format: *const Format,
    values: *const c_void,
    count: usize,
    /// An integer stands for (value - zero_point) * scale. For floats, leave both 0.
    scale: f32,
    zero_point: i32,
}

/// Writes `count` logits, from token `first` on, into `tile`. Any result but 0 fails the step.
/// It must return, and within a step give the same values each time that it is asked.
pub type Fill = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        first: usize,
        tile: *mut c_void,
        count: usize,
    ) -> c_int,
>;

/// Logits that a callback computes a tile at a time, so that the row never exists in memory.
#[repr(C)]
pub struct Stream {
    size: usize,
    format: *const Format,
    /// The logits in the whole row.
    count: usize,
    /// Room for `tile_count` logits. Each `first` is a multiple of that; 32 suits a grammar.
    tile: *mut c_void,
    tile_count: usize,
    fill: Fill,
    context: *mut c_void,
    /// As in picosampler_row.
    scale: f32,
    zero_point: i32,
}

/// float.
#[unsafe(no_mangle)]
pub static picosampler_f32: Format = Format::of::<F32>();
/// IEEE half precision, as the bits in a uint16_t.
#[unsafe(no_mangle)]
pub static picosampler_f16: Format = Format::of::<F16>();
/// bfloat16, as the bits in a uint16_t.
#[unsafe(no_mangle)]
pub static picosampler_bf16: Format = Format::of::<Bf16>();
/// int8_t, with a scale.
#[unsafe(no_mangle)]
pub static picosampler_i8: Format = Format::of::<Scaled<i8>>();
/// int16_t, with a scale.
#[unsafe(no_mangle)]
pub static picosampler_i16: Format = Format::of::<Scaled<i16>>();
/// int32_t, with a scale.
#[unsafe(no_mangle)]
pub static picosampler_i32: Format = Format::of::<Scaled<i32>>();

/// One of the core's formats, made from a struct's two numbers.
trait FromC: picosampler::Format + Sized {
    fn from_c(scale: f32, zero_point: i32) -> Outcome<Self>;
}

macro_rules! floats {
    ($($format:ident)*) => {$(
        impl FromC for $format {
            fn from_c(scale: f32, zero_point: i32) -> Outcome<Self> {
                let is_unscaled = [0, 1_f32.to_bits()].contains(&scale.to_bits()) && zero_point == 0;
                is_unscaled.then_some(Self).ok_or(Fault::Scale)
            }
        }
    )*};
}

floats!(F32 F16 Bf16);

impl<T> FromC for Scaled<T>
where
    Self: picosampler::Format,
{
    fn from_c(scale: f32, zero_point: i32) -> Outcome<Self> {
        Ok(Self::new(scale).zero_point(zero_point))
    }
}

impl Format {
    const fn of<F: FromC>() -> Self {
        Self { row: row::<F>, stream: stream::<F> }
    }

    unsafe fn at<'a>(format: *const Self) -> Outcome<&'a Self> {
        pointer::optional(format)?.ok_or(Fault::Null)
    }
}

unsafe fn row<F: FromC>(row: &Row, then: WithRow<'_>) -> Outcome {
    let values = pointer::slice(row.values.cast(), row.count)?;
    then(AnyLogits::row(&mut picosampler::Row::new(values, F::from_c(row.scale, row.zero_point)?)))
}

unsafe fn stream<F: FromC>(stream: &Stream, note: &mut Note, then: WithStream<'_>) -> Outcome {
    let fill = stream.fill.ok_or(Fault::Null)?;
    let (context, tile) =
        (stream.context, pointer::slice_mut(stream.tile.cast(), stream.tile_count)?);
    let fill = |first, tile: &mut [F::Raw]| match fill(
        context,
        first,
        tile.as_mut_ptr().cast(),
        tile.len(),
    ) {
        0 => Ok(()),
        code => Err(code),
    };
    let logits =
        TryStream::new(stream.count, F::from_c(stream.scale, stream.zero_point)?, tile, fill);
    logits.run(|logits| then(logits, note)).unwrap_or_else(|code| {
        *note = Note::Callback(code);
        Err(Fault::Callback)
    })
}

pub unsafe fn with_row(row: *const Row, then: WithRow<'_>) -> Outcome {
    let row = &*pointer::sized(row)?;
    (Format::at(row.format)?.row)(row, then)
}

pub unsafe fn with_stream(stream: *const Stream, note: &mut Note, then: WithStream<'_>) -> Outcome {
    // A copy, since the callback may write to the caller's.
    let stream = pointer::sized(stream)?.read();
    object::expect_callbacks();
    (Format::at(stream.format)?.stream)(&stream, note, then)
}
