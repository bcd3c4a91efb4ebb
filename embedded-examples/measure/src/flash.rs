//! The least firmware that samples, for weighing. Its growth over `flash-none` is the sampler's cost.

use core::hint::black_box;

use picosampler::Chain;
use picosampler::declared::STAGES;
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;

use crate::{Sampler, chains};

/// A row that the compiler knows nothing about, not even its length.
pub fn logits() -> &'static [f32] {
    black_box(&[0.5, 2.0, -1.0])
}

/// Chains that only name stages. They are never run.
pub type Rows = [Chain; STAGES.len().div_ceil(Chain::MAX_STAGES)];

/// Names each stage whose code is below this.
pub const fn rows_below(code: u32) -> Rows {
    let (mut chains, mut row) = ([Chain::new(); _], 0);
    while row < STAGES.len() {
        if STAGES[row].code < code {
            let chain = &mut chains[row / Chain::MAX_STAGES];
            *chain = chain.example(&STAGES[row]);
        }
        row += 1;
    }
    chains
}

/// Samples a token and accepts it.
pub fn step(sampler: &mut Sampler) -> bool {
    sampler.sample(logits()).and_then(|token| sampler.accept(token)).is_ok()
}

/// The same under a grammar. Tables are not weighed, so the vocabulary is an empty one that the
/// compiler knows nothing about, and the step is linked but never run.
pub fn constrained_step(grammar: Option<Grammar<'_>>) -> Option<()> {
    let vocabulary = Vocabulary::from_bytes(black_box(&[])).ok()?;
    let matcher = Matcher::new(grammar?, vocabulary, [0; 1280]).ok()?;
    let sampler: Sampler = picosampler::const_sampler!(chains::DEFAULT, 42);
    let mut sampler = Constrained::new(sampler, matcher);
    sampler.sample(logits()).and_then(|token| sampler.accept(token, true)).ok()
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
