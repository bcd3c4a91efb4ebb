//! QEMU's `virt` machine: an RV32IMAC core with a 16550 UART. No such board exists.

use core::num::NonZeroUsize;

use riscv as _;
use uart_16550::{Config, Uart16550};

pub const NAME: &str = "an RV32IMAC";
pub const MEMORY: usize = 16_384;

const UART: NonZeroUsize = NonZeroUsize::new(0x1000_0000).unwrap();

#[riscv_rt::entry]
fn main() -> ! {
    // SAFETY: the machine has a 16550 there, and nothing else uses it.
    let mut uart = unsafe { Uart16550::new_mmio_from_address(UART, 1) }.unwrap();
    uart.init(Config::DEFAULT).unwrap();
    crate::run(&mut uart)
}
