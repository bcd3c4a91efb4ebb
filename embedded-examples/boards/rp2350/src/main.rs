//! The console on a Raspberry Pi Pico 2: UART0 on GP0 (TX) and GP1 (RX) at 115,200 baud, with logs
//! over the debug probe. It has been compiled, and not run on hardware.
#![no_std]
#![no_main]

use console::Console;
use defmt_rtt as _;
use embassy_executor::Spawner;
use embassy_rp::{bind_interrupts, peripherals, trng, uart};
use panic_probe as _;
use static_cell::ConstStaticCell;

bind_interrupts!(struct Interrupts {
    UART0_IRQ => uart::BufferedInterruptHandler<peripherals::UART0>;
    TRNG_IRQ => trng::InterruptHandler<peripherals::TRNG>;
});

static CONSOLE: ConstStaticCell<Console<16_384>> = ConstStaticCell::new(Console::new());

/// The console blocks this executor, so give other tasks an `InterruptExecutor` or the other core.
#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let chip = embassy_rp::init(Default::default());
    let mut random = trng::Trng::new(chip.TRNG, Interrupts, trng::Config::default());
    let (sent, received) = (&mut [0; 1024], &mut [0; 1024]);
    let (tx, rx, config) = (chip.PIN_0, chip.PIN_1, uart::Config::default());
    let mut port = uart::BufferedUart::new(chip.UART0, tx, rx, Interrupts, sent, received, config);
    defmt::info!("picosampler on the RP2350");
    let console = CONSOLE.take();
    loop {
        if console.serve(&mut port, || random.blocking_next_u64()).is_err() {
            defmt::warn!("the serial port failed");
        }
    }
}
