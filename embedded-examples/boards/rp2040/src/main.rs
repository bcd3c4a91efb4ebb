//! The console on a Raspberry Pi Pico: UART0 on GP0 (TX) and GP1 (RX) at 115,200 baud, with logs
//! over the debug probe. It is compiled in CI, and has not been run on hardware.
#![no_std]
#![no_main]

use console::Console;
use defmt_rtt as _;
use embassy_executor::Spawner;
use embassy_rp::{
    bind_interrupts,
    clocks::RoscRng,
    peripherals::UART0,
    uart::{BufferedInterruptHandler, BufferedUart, Config},
};
use panic_probe as _;
use static_cell::ConstStaticCell;

bind_interrupts!(struct Interrupts {
    UART0_IRQ => BufferedInterruptHandler<UART0>;
});

static CONSOLE: ConstStaticCell<Console<16_384>> = ConstStaticCell::new(Console::new());
static BUFFERS: ConstStaticCell<[[u8; 1024]; 2]> = ConstStaticCell::new([[0; _]; _]);

/// The console blocks this executor, so give other tasks an `InterruptExecutor` or the other core.
#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let chip = embassy_rp::init(Default::default());
    let [sent, received] = BUFFERS.take();
    let (tx, rx, config) = (chip.PIN_0, chip.PIN_1, Config::default());
    let mut uart = BufferedUart::new(chip.UART0, tx, rx, Interrupts, sent, received, config);
    defmt::info!("picosampler on the RP2040");
    let console = CONSOLE.take();
    loop {
        if console.serve(&mut uart, || RoscRng.next_u64()).is_err() {
            defmt::warn!("the serial port failed");
        }
    }
}
