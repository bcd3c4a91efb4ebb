//! RISC-V counts its own instructions.

use core::{arch::asm, hint::black_box};

use riscv::register::minstret;
pub use riscv_rt::entry;

/// The instructions that `work` runs.
pub fn instructions(work: &mut dyn FnMut()) -> u32 {
    let start = minstret::read64();
    black_box(work)();
    (minstret::read64() - start).try_into().expect("too many instructions to count")
}

pub fn two_instruction_loop(rounds: u32) {
    // SAFETY: only a register changes.
    unsafe { asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) rounds => _) }
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) pointer) }
    pointer
}
