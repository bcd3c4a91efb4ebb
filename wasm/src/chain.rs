//! Chains, from the numbers that `js/stages.ts` makes of them.

use picosampler::Chain;
use picosampler::declared::MOST_PARAMETERS;

/// A stage's code, then its parameters.
pub type Record = [f64; 1 + MOST_PARAMETERS];

#[inline(never)]
pub fn build(records: &[Record]) -> Chain {
    records
        .iter()
        .fold(Chain::new(), |chain, [code, values @ ..]| chain.coded(*code as u32, values))
}
