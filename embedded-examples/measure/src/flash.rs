//! The least firmware that samples, for weighing. Its growth over `flash-none` is the sampler's cost.

use core::hint::black_box;

use crate::Sampler;

/// A row that the compiler knows nothing about, not even its length.
pub fn logits() -> &'static [f32] {
    black_box(&[0.5, 2.0, -1.0])
}

/// Samples a token and accepts it.
pub fn step(sampler: &mut Sampler) -> bool {
    sampler.sample(logits()).and_then(|token| sampler.accept(token)).is_ok()
}

/// Defines `main` and a panic handler that formats nothing. The expression says if all went well.
#[macro_export]
macro_rules! weigh {
    ($succeeded:expr) => {
        #[$crate::chip::entry]
        fn main() -> ! {
            semihosting::process::exit(i32::from(!$succeeded))
        }

        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            semihosting::process::exit(101)
        }
    };
}
