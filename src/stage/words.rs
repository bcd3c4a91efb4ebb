//! A stage's values as words of 32 bits: the form in which they are saved, checked and exchanged.

use core::marker::PhantomData;

use super::{Field, STAGES, Stage};

/// The most parameters that any stage has.
#[allow(clippy::indexing_slicing, reason = "at compile time")]
pub const MOST_PARAMETERS: usize = {
    let (mut most, mut row) = (0, 0);
    while row < STAGES.len() {
        if STAGES[row].parameters.len() > most {
            most = STAGES[row].parameters.len();
        }
        row += 1;
    }
    most
};

/// A word for each of a stage's fields, then zeros.
pub(crate) type Words = [u32; MOST_PARAMETERS];

impl Stage {
    /// Each of its parameters, with its word.
    pub(crate) fn values(
        &self,
    ) -> impl ExactSizeIterator<Item = (&'static Field, u32)> + Clone + use<> {
        self.id().fields().iter().zip(self.words())
    }
}

pub(super) const fn padded<const N: usize>(used: [u32; N]) -> Words {
    let mut words = [0; _];
    if let Some(start) = words.first_chunk_mut() {
        *start = used;
    }
    words
}

/// Converts each type that a parameter may have. A trait's functions could not be `const`.
pub(super) struct Word<T>(PhantomData<T>);

impl Word<f32> {
    pub const IS_REAL: bool = true;

    pub const fn of(value: f32) -> u32 {
        value.to_bits()
    }

    pub const fn value(word: u32) -> Option<f32> {
        Some(f32::from_bits(word))
    }

    pub const fn count_mut(_: &mut f32) -> Option<&mut u32> {
        None
    }
}

impl Word<u32> {
    pub const IS_REAL: bool = false;

    pub const fn of(value: u32) -> u32 {
        value
    }

    pub const fn value(word: u32) -> Option<u32> {
        Some(word)
    }

    pub const fn count_mut(value: &mut u32) -> Option<&mut u32> {
        Some(value)
    }
}

impl Word<u8> {
    pub const IS_REAL: bool = false;

    pub const fn of(value: u8) -> u32 {
        value as u32
    }

    pub const fn value(word: u32) -> Option<u8> {
        if word <= u8::MAX as u32 { Some(word as u8) } else { None }
    }

    pub const fn count_mut(_: &mut u8) -> Option<&mut u32> {
        None
    }
}
