//! The rest of the application: a task that a timer wakes, and that must not be kept waiting.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::exception;
use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, signal::Signal};

/// In cycles of the core's clock.
const PERIOD: u32 = 1000;

static TICK: Signal<CriticalSectionRawMutex, ()> = Signal::new();
static BEATS: AtomicU32 = AtomicU32::new(0);

/// How often the task, not the interrupt, has run.
pub fn beats() -> u32 {
    BEATS.load(Relaxed)
}

#[embassy_executor::task]
pub async fn run(mut timer: SYST) {
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(PERIOD - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
    loop {
        TICK.wait().await;
        BEATS.store(beats().wrapping_add(1), Relaxed);
    }
}

#[exception]
fn SysTick() {
    TICK.signal(());
}
