//! The console on an ESP32-C3: UART0 on GPIO21 (TX) and GPIO20 (RX) at 115,200 baud, with logs
//! over the chip's own USB port. It is compiled in CI, and has not been run on hardware.
#![no_std]
#![no_main]

use console::Console;
use esp_backtrace as _;
use esp_hal::{
    clock::CpuClock,
    rng::{Trng, TrngSource},
    uart::{self, Uart},
};
use esp_println as _;
use static_cell::ConstStaticCell;

esp_bootloader_esp_idf::esp_app_desc!();

static CONSOLE: ConstStaticCell<Console<16_384>> = ConstStaticCell::new(Console::new());

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    let uart = Uart::new(chip.UART0, uart::Config::default()).unwrap();
    let mut uart = uart.with_tx(chip.GPIO21).with_rx(chip.GPIO20);
    // With the radio off, the generator needs the ADC's noise to be truly random.
    let _noise = TrngSource::new(chip.RNG, chip.ADC1);
    let random = Trng::try_new().unwrap();
    let fresh_seed = || u64::from(random.random()) << 32 | u64::from(random.random());
    defmt::info!("picosampler on the ESP32-C3");
    let console = CONSOLE.take();
    loop {
        if console.serve(&mut uart, fresh_seed).is_err() {
            defmt::warn!("the serial port failed");
        }
    }
}
