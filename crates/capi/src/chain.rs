//! A chain that is being built. `stages` has a call for each stage.

use picosampler::Chain;

use crate::fault::Status;
use crate::object::{self, Cell, Kind};

pub const PICOSAMPLER_CHAIN_WORDS_: usize = 128;

/// As a window (`last_n`): as many tokens as the sampler's history holds.
pub const PICOSAMPLER_WHOLE_HISTORY: u32 = 0xffff_ffff;
const _: () = assert!(PICOSAMPLER_WHOLE_HISTORY == Chain::WHOLE_HISTORY);

/// Up to 16 stages in any order, of which the last is a selector such as dist. The sampler that
/// gets the chain checks it and takes a copy, so it can lie on the stack.
#[repr(C)]
pub struct ChainCell {
    opaque: u64,
}

impl Cell for ChainCell {
    type Body = Chain;
    const KIND: Kind = Kind::Chain;
    const WORDS: usize = PICOSAMPLER_CHAIN_WORDS_;
}

pub unsafe fn add(chain: *mut ChainCell, builder: impl FnOnce(Chain) -> Chain) -> Status {
    object::with(chain, |chain, _| {
        *chain = builder(*chain);
        Ok(())
    })
}

/// Sets up a chain with no stages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_init(chain: *mut ChainCell, size: usize) -> Status {
    object::set_up_in_place(chain, size, 0, |chain, _| {
        chain.write(Chain::new());
        Ok(())
    })
}

/// Sets the fewest candidates that the cut just added may keep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_min_keep(chain: *mut ChainCell, count: u32) -> Status {
    add(chain, |chain| chain.min_keep(count))
}

/// Sets how many of the newest tokens the stage just added looks at.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_last_n(chain: *mut ChainCell, count: u32) -> Status {
    add(chain, |chain| chain.last_n(count))
}
