//! Number formats of logits.

use core::marker::PhantomData;

use crate::kernel::{Encoding, Gate, product, rank};

/// How logits are stored: [`F32`], [`F16`], [`Bf16`] or [`Scaled`] integers.
///
/// This trait is sealed. Its type `Raw` is that of one stored logit; its supertrait's methods are
/// not part of the API.
pub trait Format: Encoding + Copy {}

impl Format for F32 {}
impl Format for F16 {}
impl Format for Bf16 {}
impl<T: Integer> Format for Scaled<T> {}

/// Logits as `f32`.
#[derive(Clone, Copy, Debug)]
pub struct F32;

/// Logits as IEEE half-precision floats, given by their bits (`u16`).
#[derive(Clone, Copy, Debug)]
pub struct F16;

/// Logits as bfloat16, given by their bits (`u16`).
#[derive(Clone, Copy, Debug)]
pub struct Bf16;

/// Logits as `i8`, `i16` or `i32`, each standing for `(value - zero_point) as f32 * scale`.
///
/// Code that is generic over the integer can ask for `Scaled<T>: Format<Raw = T>`.
#[derive(Clone, Copy, Debug)]
pub struct Scaled<T> {
    scale: f32,
    zero_point: i32,
    raw: PhantomData<T>,
}

const MAGNITUDE: u32 = u32::MAX >> 1;

/// The gate of a 16-bit float format. `magnitude` converts the bits of a positive `f32`, rounding
/// down; `dropped` are the low bits that it loses.
fn half_gate(floor: f32, dropped: u32, magnitude: impl Fn(u32) -> u32) -> Gate {
    let bits = floor.to_bits() & MAGNITUDE;
    if rank(floor) > rank(0.0) {
        Gate::SignedAtLeast(magnitude(bits + dropped) as i32)
    } else {
        Gate::UnsignedAtMost(0xffff_8000 | magnitude(bits))
    }
}

impl Encoding for F32 {
    type Raw = f32;

    #[inline]
    fn score(&self, raw: f32) -> f32 {
        raw
    }

    #[inline]
    fn as_scores(raw: &[f32]) -> Option<&[f32]> {
        Some(raw)
    }

    #[inline]
    fn word(raw: f32) -> i32 {
        raw.to_bits() as i32
    }

    #[inline]
    fn gate(&self, floor: f32) -> Gate {
        if rank(floor) > rank(0.0) {
            Gate::SignedAtLeast(Self::word(floor))
        } else {
            Gate::UnsignedAtMost(floor.to_bits() | !MAGNITUDE)
        }
    }
}

impl F16 {
    /// The difference of the two formats' exponent biases, in the place of an `f32`'s exponent.
    const REBIAS: u32 = (127 - 15) << 23;
    const LEAST_NORMAL: u32 = 0x400;
    const INFINITY: u32 = 0x7c00;
}

impl Encoding for F16 {
    type Raw = u16;

    #[inline]
    fn score(&self, raw: u16) -> f32 {
        let magnitude = u32::from(raw) & 0x7fff;
        let rebiased = (magnitude << 13) + Self::REBIAS;
        let bits = if magnitude < Self::LEAST_NORMAL {
            (magnitude as i32 as f32 * (1.0 / (1 << 24) as f32)).to_bits()
        } else if magnitude < Self::INFINITY {
            rebiased
        } else {
            rebiased + Self::REBIAS
        };
        f32::from_bits(bits | (u32::from(raw) & 0x8000) << 16)
    }

    #[inline]
    fn word(raw: u16) -> i32 {
        i32::from(raw as i16)
    }

    #[inline]
    fn gate(&self, floor: f32) -> Gate {
        // A floor among the subnormals lets them all through.
        let subnormal = if rank(floor) > rank(0.0) { 1 } else { Self::LEAST_NORMAL };
        half_gate(floor, 0x1fff, |bits| match bits.saturating_sub(Self::REBIAS) >> 13 {
            ..=Self::LEAST_NORMAL => subnormal,
            magnitude => magnitude.min(Self::INFINITY - 1),
        })
    }
}

impl Encoding for Bf16 {
    type Raw = u16;

    #[inline]
    fn score(&self, raw: u16) -> f32 {
        f32::from_bits(u32::from(raw) << 16)
    }

    #[inline]
    fn word(raw: u16) -> i32 {
        i32::from(raw as i16)
    }

    #[inline]
    fn gate(&self, floor: f32) -> Gate {
        half_gate(floor, 0xffff, |bits| bits >> 16)
    }
}

/// The integer types that logits may have.
pub trait Integer: Copy + Into<i32> {}

impl Integer for i8 {}
impl Integer for i16 {}
impl Integer for i32 {}

impl<T> Scaled<T> {
    /// Integers with a zero point of 0. Sampling refuses a `scale` outside 10⁻³⁰ to 10²⁸.
    pub const fn new(scale: f32) -> Self {
        Self { scale, zero_point: 0, raw: PhantomData }
    }

    /// Sets the stored value that stands for 0.
    #[must_use]
    pub const fn zero_point(self, zero_point: i32) -> Self {
        Self { zero_point, ..self }
    }
}

impl<T: Integer> Encoding for Scaled<T> {
    type Raw = T;

    #[inline]
    fn score(&self, raw: T) -> f32 {
        product(raw.into().saturating_sub(self.zero_point) as f32, self.scale)
    }

    #[inline]
    fn word(raw: T) -> i32 {
        raw.into()
    }

    fn gate(&self, floor: f32) -> Gate {
        // Undershoot by more than the roundings can add, then step up: small integers tie a lot,
        // and a gate that is exact keeps the ties out.
        let slack = if rank(floor) > rank(0.0) { 1.0 - 1e-6 } else { 1.0 + 1e-6 };
        let mut least = (floor / self.scale * slack) as i32;
        if least == i32::MIN {
            return Gate::OPEN;
        }
        for _ in 0..2 {
            least = least.saturating_add(i32::from(rank(least as f32 * self.scale) < rank(floor)));
        }
        Gate::SignedAtLeast(least.saturating_add(self.zero_point))
    }

    fn is_valid(&self) -> bool {
        (rank(1e-30)..=rank(1e28)).contains(&rank(self.scale))
    }
}
