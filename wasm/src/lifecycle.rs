//! Everything between steps. A sampler holds no pointer to a block, so JavaScript copies one by
//! its bytes, and frees one by releasing its block.

use core::slice;

use picosampler::Chain;

use crate::memory::List;
use crate::{Sampler, chain, failure::report};

const _: () = assert!(!core::mem::needs_drop::<Sampler>());

#[unsafe(no_mangle)]
pub extern "C" fn sampler_bytes() -> usize {
    size_of::<Sampler>()
}

/// Fills a block with a sampler that is yet to be configured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn create(block: *mut Sampler) {
    if let Ok(sampler) = const { Sampler::new(Chain::new().greedy(), 0) } {
        unsafe { block.write(sampler) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn configure(sampler: *mut Sampler, records: *const List) {
    report(unsafe { (*sampler).configure(chain::build((*records).items())) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn set_bias(sampler: *mut Sampler, bias: *const List, nth: usize) {
    report(unsafe { (*sampler).set_nth_bias(nth, (*bias).items()) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn set_breakers(sampler: *mut Sampler, breakers: *const List, nth: usize) {
    report(unsafe { (*sampler).set_nth_breakers(nth, (*breakers).sequences()) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn accept(sampler: *mut Sampler, tokens: *const List) {
    report(unsafe { (*sampler).accept_all((*tokens).items()) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn catch_up(sampler: *mut Sampler, transcript: *const List) {
    report(unsafe { (*sampler).catch_up((*transcript).items()) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn check_preselected(sampler: *mut Sampler, token: u32, vocabulary: usize) {
    report(unsafe { (*sampler).check_preselected(token, vocabulary) });
}

/// Writes the state into a block as large as a sampler, and returns its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn save(sampler: *const Sampler, block: *mut u8) -> usize {
    const { assert!(Sampler::MAX_SAVED_SIZE <= size_of::<Sampler>()) };
    let block = unsafe { slice::from_raw_parts_mut(block, Sampler::MAX_SAVED_SIZE) };
    unsafe { (*sampler).save(block) }.unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn restore(sampler: *mut Sampler, saved: *const List) -> usize {
    let size = unsafe { (*sampler).restore((*saved).items()) };
    report(size.map(drop));
    size.unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn reset(sampler: *mut Sampler) {
    unsafe { (*sampler).reset() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn reseed(sampler: *mut Sampler, seed: u64) {
    unsafe { (*sampler).reseed(seed) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn reset_counters(sampler: *mut Sampler) {
    unsafe { (*sampler).reset_counters() }
}

/// Writes the history's address and length, then the counts of samples and accepts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn describe(sampler: *const Sampler, out: *mut [f64; 4]) {
    let (history, counters) = unsafe { ((*sampler).history(), (*sampler).counters()) };
    let (address, len) = (history.as_ptr() as usize as f64, history.len() as f64);
    unsafe { out.write([address, len, counters.samples as f64, counters.accepts as f64]) }
}
