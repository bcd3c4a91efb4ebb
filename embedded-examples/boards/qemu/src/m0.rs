//! The BBC micro:bit: an nRF51822, with a Cortex-M0 and 16 KB of RAM. The emulator adds flash.

use nrf51_hal::{
    gpio::{Level, p0},
    pac,
    uart::{Baudrate, Parity, Pins, Uart},
};

pub const NAME: &str = "the micro:bit";
pub const MEMORY: usize = 6144;

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = pac::Peripherals::take().unwrap();
    let gpio = p0::Parts::new(chip.GPIO);
    let pins = Pins {
        txd: gpio.p0_24.into_push_pull_output(Level::High).degrade(),
        rxd: gpio.p0_25.into_floating_input().degrade(),
        cts: None,
        rts: None,
    };
    let mut uart = Uart::new(chip.UART0, pins, Parity::EXCLUDED, Baudrate::BAUD115200);
    // The HAL primes the transmitter before it enables the port, which QEMU ignores.
    // SAFETY: any byte is valid here, and nothing else is writing.
    unsafe { (*pac::UART0::ptr()).txd.write(|txd| txd.bits(0)) };
    crate::run(&mut uart)
}
