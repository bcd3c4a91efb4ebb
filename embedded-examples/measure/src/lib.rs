//! What the measuring programs share. They run in QEMU, and print lines of a name and numbers.
#![no_std]

pub mod chains;
#[cfg(target_os = "none")]
pub mod chip;
pub mod flash;
pub mod plain_c;
pub mod rows;
pub mod small_rows;

use core::cell::UnsafeCell;

/// The capacities that the budgets are stated for.
pub type Sampler = picosampler::Sampler<64, 64>;

/// A static that `main` borrows once. Unlike a checked cell, it adds nothing to the figures.
pub struct Once<T>(UnsafeCell<T>);

// SAFETY: there is one thread, and no interrupt is enabled.
unsafe impl<T> Sync for Once<T> {}

impl<T> Once<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// Call it at most once.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn take(&'static self) -> &'static mut T {
        // SAFETY: no other reference exists, as the caller promises.
        unsafe { &mut *self.0.get() }
    }
}

/// Whether the command line has this word.
#[cfg(target_os = "none")]
pub fn is_asked_for(word: impl core::fmt::Display) -> bool {
    let word: heapless::String<64> = heapless::format!("{word}").expect("the word is too long");
    let args = semihosting::experimental::env::args::<1024>().expect("no command line");
    (&args).any(|arg| arg.is_ok_and(|arg| word == arg))
}

/// Ends the emulator with a failure, and says why.
#[cfg(target_os = "none")]
pub fn fail(info: &core::panic::PanicInfo) -> ! {
    semihosting::eprintln!("{info}");
    semihosting::process::exit(101)
}
