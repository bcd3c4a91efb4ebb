//! The Netduino Plus 2: an STM32F405, with a Cortex-M4F.

use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use stm32f4xx_hal::{block, pac, prelude::*, serial::Serial};

pub const NAME: &str = "the STM32F405";
pub const MEMORY: usize = 16_384;

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = pac::Peripherals::take().unwrap();
    let mut rcc = chip.RCC.constrain();
    let gpio = chip.GPIOA.split(&mut rcc);
    let serial = chip.USART1.serial((gpio.pa9, gpio.pa10), 115_200.bps(), &mut rcc).unwrap();
    crate::run(&mut Usart(serial))
}

/// The HAL has only the writing half of embedded-io, in an older version.
struct Usart(Serial<pac::USART1>);

impl ErrorType for Usart {
    type Error = ErrorKind;
}

impl Read for Usart {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(byte) = buffer.first_mut() else { return Ok(0) };
        *byte = block!(self.0.read()).or(Err(ErrorKind::Other))?;
        Ok(1)
    }
}

impl ReadReady for Usart {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.0.is_rx_not_empty())
    }
}

impl Write for Usart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.0.bwrite_all(bytes).map(|()| bytes.len()).or(Err(ErrorKind::Other))
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        self.0.bflush().or(Err(ErrorKind::Other))
    }
}
