//! Cortex-M has no instruction counter, but under `-icount` SysTick is one.

use core::{arch::asm, hint::black_box};

use cortex_m::peripheral::{SYST, syst::SystClkSource};
pub use cortex_m_rt::entry;

/// The clocks of `mps2-an386` and `microbit`. An instruction takes a nanosecond.
const MEGAHERTZ: u64 = if cfg!(target_abi = "eabihf") { 25 } else { 16 };
const RELOAD: u32 = 0xff_ffff;

/// The instructions that `work` runs, to within a tick: 63 at most.
pub fn instructions(work: &mut dyn FnMut()) -> u32 {
    // SAFETY: nothing else uses SysTick.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(RELOAD);
    timer.clear_current();
    timer.enable_counter();
    while SYST::get_current() == 0 {}
    let start = SYST::get_current();
    black_box(work)();
    let end = SYST::get_current();
    assert!(!timer.has_wrapped(), "too many instructions for SysTick to count");
    (u64::from(start - end) * 1000 / MEGAHERTZ) as u32
}

pub fn two_instruction_loop(rounds: u32) {
    // SAFETY: only a register and the flags change.
    unsafe { asm!("2: subs {0}, #1", "bne 2b", inout(reg) rounds => _) }
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer) }
    pointer
}
