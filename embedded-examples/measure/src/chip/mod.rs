//! Counting instructions and stack. QEMU must run with `-icount shift=0`.

#[cfg_attr(target_arch = "arm", path = "cortex_m.rs")]
#[cfg_attr(target_arch = "riscv32", path = "riscv.rs")]
mod arch;

use core::hint::black_box;

pub use arch::{entry, instructions};

const PAINT: u32 = 0xa5c3_e187;

/// Fails unless a loop of known length is counted right.
pub fn check_counter() {
    const ROUNDS: u32 = 1_000_000;
    let counted = instructions(&mut || arch::two_instruction_loop(ROUNDS));
    assert!(counted.abs_diff(2 * ROUNDS) < 200, "counted {counted} instructions of 2,000,000");
}

/// The most bytes of stack that `work` uses, its own frame included.
#[inline(never)]
pub fn peak_stack(work: &mut dyn FnMut()) -> usize {
    unsafe extern "C" {
        /// From the linker script: the end of the statics.
        static mut __sheap: u32;
    }
    let (bottom, top) = (&raw mut __sheap, arch::stack_pointer());
    // Plain loops, because a call would write to the stack that is being painted.
    let mut word = bottom;
    while word.addr() < top {
        // SAFETY: nothing lives between the statics and the stack pointer.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
    black_box(work)();
    word = bottom;
    // SAFETY: as above.
    while word.addr() < top && unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    assert!(word > bottom, "the stack overflowed");
    top - word.addr()
}
