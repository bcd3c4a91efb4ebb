//! Everything between steps. A sampler holds no pointer to a block, so JavaScript copies one by
//! its bytes, and frees one by releasing its block.

use core::mem::MaybeUninit;

use picosampler::Chain;
use picosampler::declared::HAS_LATER_STAGES;

use crate::callbacks::host_stages;
use crate::memory::List;
use crate::{Sampler, chain, failure::report};

const _: () = assert!(!core::mem::needs_drop::<Sampler>());

#[unsafe(no_mangle)]
pub extern "C" fn sampler_bytes() -> usize {
    size_of::<Sampler>()
}

/// Fills a block with a sampler that is yet to be configured.
#[unsafe(no_mangle)]
pub extern "C" fn create(block: &mut MaybeUninit<Sampler>) {
    if let Ok(sampler) = const { Sampler::new(Chain::new().greedy(), 0) } {
        block.write(sampler);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn configure(sampler: &mut Sampler, records: &List<chain::Record>) {
    report(sampler.configure(chain::build(records.items())));
}

/// Replaces the list that has this name in saved state, if there is one, with words as they are there.
#[unsafe(no_mangle)]
pub extern "C" fn set_list(sampler: &mut Sampler, name: u8, words: &List<u32>) {
    if let Some((list, nth)) = picosampler::List::named(name) {
        report(sampler.set_list_words(list, nth.into(), words.items()));
    }
}

/// Here and in the next two, the first `told` custom stages have their hooks called.
#[unsafe(no_mangle)]
pub extern "C" fn accept(sampler: &mut Sampler, told: usize, tokens: &List<u32>) {
    report(sampler.accept_with(tokens.items(), host_stages(told)));
}

#[unsafe(no_mangle)]
pub extern "C" fn catch_up(sampler: &mut Sampler, told: usize, transcript: &List<u32>) {
    report(sampler.catch_up_with(transcript.items(), host_stages(told)));
}

#[unsafe(no_mangle)]
pub extern "C" fn reset(sampler: &mut Sampler, told: usize) {
    sampler.reset_with(host_stages(told))
}

#[unsafe(no_mangle)]
pub extern "C" fn end_prompt(sampler: &mut Sampler) {
    sampler.end_prompt()
}

#[unsafe(no_mangle)]
pub extern "C" fn end_reasoning(sampler: &mut Sampler) -> bool {
    HAS_LATER_STAGES && sampler.end_reasoning()
}

#[unsafe(no_mangle)]
pub extern "C" fn check_preselected(sampler: &mut Sampler, token: u32, vocabulary: usize) {
    report(sampler.check_preselected(token, vocabulary));
}

/// Writes the state into a block as large as a sampler, and returns its size.
#[unsafe(no_mangle)]
pub extern "C" fn save(sampler: &Sampler, block: &mut [u8; Sampler::MAX_SAVED_SIZE]) -> usize {
    const { assert!(Sampler::MAX_SAVED_SIZE <= size_of::<Sampler>()) };
    sampler.save(block).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn restore(sampler: &mut Sampler, saved: &List<u8>) -> usize {
    let size = sampler.restore(saved.items());
    report(size.map(drop));
    size.unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn reseed(sampler: &mut Sampler, seed: u64) {
    sampler.reseed(seed)
}

#[unsafe(no_mangle)]
pub extern "C" fn reset_counters(sampler: &mut Sampler) {
    sampler.reset_counters()
}

/// Writes the history's address and length, the counts of samples and accepts, and those of new
/// tokens and of the tokens left, which are NaN if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn describe(sampler: &Sampler, out: &mut [f64; 6]) {
    let (history, counters) = (sampler.history(), sampler.counters());
    let (address, len) = (history.as_ptr() as usize as f64, history.len() as f64);
    let [new, left] =
        [sampler.new_tokens(), HAS_LATER_STAGES.then(|| sampler.tokens_left()).flatten()]
            .map(|count| count.map_or(f64::NAN, f64::from));
    *out = [address, len, counters.samples as f64, counters.accepts as f64, new, left];
}
