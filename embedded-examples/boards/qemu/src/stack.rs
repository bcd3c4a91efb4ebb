//! How near a Cortex-M's stack came to the statics below it. Nothing else would notice.

use cortex_m_rt::{ExceptionFrame, STACK_PAINT_VALUE, exception, heap_start};

/// A frame may leave words unwritten, so a few painted ones prove nothing.
const MARGIN: usize = 512;

pub fn report() {
    let bottom = heap_start();
    // SAFETY: the runtime painted from here up, and the search ends at a frame in use.
    let is_untouched =
        |&word: &usize| unsafe { bottom.add(word).read_volatile() } == STACK_PAINT_VALUE;
    let spare = 4 * (0..).take_while(is_untouched).count();
    assert!(spare >= MARGIN, "the stack reached the statics");
    defmt::info!("{=usize} bytes of RAM were never used", spare);
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#x}", frame.pc())
}
