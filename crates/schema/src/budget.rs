//! Bounds a compilation's time and memory, whatever the input.

use core::cell::Cell;

use crate::error::{ErrorKind, Fault, Outcome};

/// A step is about the work of copying or comparing one small item.
const STEPS: usize = 12_000_000;

pub struct Budget(Cell<usize>);

impl Budget {
    pub const fn new() -> Self {
        Self(Cell::new(STEPS))
    }

    pub fn spend(&self, steps: usize) -> Outcome<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        if self.0.get() == 0 { Err(Self::exceeded()) } else { Ok(()) }
    }

    /// For copying or matching a text, which may be nearly as long as the input.
    pub fn read(&self, text: &str, times: usize) -> Outcome<()> {
        self.spend((text.len() / 8).saturating_mul(times))
    }

    pub fn exceeded() -> Fault {
        Fault::new(ErrorKind::TooLarge, "this expands to too many cases; simplify or split it")
    }
}
