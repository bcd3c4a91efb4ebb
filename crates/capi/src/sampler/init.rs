//! Setting a sampler up: the caller's memory becomes the state, then the arrays.

use core::ptr::{self, NonNull};
use core::slice;

use heapless::{Vec, VecView};
use picosampler::Chain;
use picosampler::lent::Slices;

use super::options::Options;
use super::{Core, Handle, SamplerCell, State};
use crate::chain::ChainCell;
use crate::fault::{Cause, Outcome, Status};
use crate::object;

/// Sets up a sampler with a copy of `chain`. The capacities are those given to
/// PICOSAMPLER_SAMPLER_CELLS. A seed gives the same tokens on every target, and in Rust.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_init(
    sampler: *mut SamplerCell,
    size: usize,
    candidates: usize,
    history: usize,
    lists: usize,
    chain: *const ChainCell,
    seed: u64,
) -> Status {
    let memory = Memory { sampler, candidates, history, lists };
    memory.set_up(size, || memory.fill(object::read(chain)?, seed))
}

/// Sets up a sampler that draws from llama2.c's distribution. A temperature of 0 takes the best
/// token, and a `top_p` that is not between 0 and 1 is off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_init_llama2c(
    sampler: *mut SamplerCell,
    size: usize,
    candidates: usize,
    history: usize,
    lists: usize,
    temperature: f32,
    top_p: f32,
    seed: u64,
) -> Status {
    // By its bits, to link no float comparison. NaN is left for the chain to refuse.
    let is_off = !top_p.is_nan() && !(1..1_f32.to_bits()).contains(&top_p.to_bits());
    let chain =
        Chain::new().temperature(temperature).top_p(if is_off { 1.0 } else { top_p }).dist();
    let memory = Memory { sampler, candidates, history, lists };
    memory.set_up(size, || memory.fill(&chain, seed))
}

pub(super) struct Memory {
    pub sampler: *mut SamplerCell,
    pub candidates: usize,
    pub history: usize,
    pub lists: usize,
}

/// cbindgen:ignore
const STATE_AT: usize = object::end_of_body::<SamplerCell>().next_multiple_of(align_of::<State>());
/// cbindgen:ignore
const ARRAYS_AT: usize = STATE_AT + size_of::<State>();

// Each of the two vectors takes a length, and less than as much again as padding.
const _: () = assert!(
    ARRAYS_AT + 4 * size_of::<usize>() <= object::promised_size::<SamplerCell>(),
    "raise PICOSAMPLER_SAMPLER_WORDS_"
);

impl Memory {
    pub unsafe fn set_up(&self, size: usize, make: impl FnOnce() -> Outcome<Handle>) -> Status {
        let cells = self.candidates.saturating_add(self.history);
        let bytes = cells.saturating_add(self.lists.div_ceil(2)).saturating_mul(8);
        object::set_up(self.sampler, size, bytes, make)
    }

    /// Only within [`Self::set_up`], which has checked the size.
    pub unsafe fn fill(&self, chain: &Chain, seed: u64) -> Outcome<Handle> {
        let mut free = Free(self.sampler.byte_add(ARRAYS_AT).cast());
        // From the widest alignment down.
        let (recent, lists) = (free.vector(self.history), free.vector(self.lists));
        let candidates = (free.array(self.candidates), free.array(self.candidates));
        let history = (recent, free.array(self.history), free.array(self.history));
        let slices = Slices::new(candidates, history, lists)
            .ok_or(Status::PicosamplerInvalidConfig.because(Cause::Capacities))?;
        let core = Core::without_grammar(slices.into_sampler(*chain, seed)?);
        let state = NonNull::new_unchecked(self.sampler.byte_add(STATE_AT).cast());
        state.write(State { core, constraint: None, options: Options::NONE });
        Ok(Handle { state, step: None })
    }

    /// The state's place, for a sampler that has failed to be set up.
    pub unsafe fn spare(&self) -> &'static mut [u8] {
        Free(self.sampler.byte_add(STATE_AT).cast()).array(size_of::<State>())
    }
}

/// The start of memory that is not yet given out. It is aligned for whatever is taken next.
struct Free(*mut u8);

impl Free {
    /// All zeros must be a `T`.
    unsafe fn array<T>(&mut self, len: usize) -> &'static mut [T] {
        let start = self.0.cast::<T>();
        start.write_bytes(0, len);
        self.0 = start.add(len).cast();
        slice::from_raw_parts_mut(start, len)
    }

    /// A `Vec` of any capacity coerces to a `VecView`, so all capacities start alike and end in
    /// their slots. This is an empty one with more slots after it.
    unsafe fn vector(&mut self, capacity: usize) -> &'static mut VecView<u32> {
        const { assert!(size_of::<Vec<u32, 2>>() == size_of::<usize>() + 8) };
        self.0.cast::<Vec<u32, 0>>().write(Vec::new());
        let slots = ptr::slice_from_raw_parts_mut(self.0.cast::<u32>(), capacity);
        let vector = &mut *(slots as *mut VecView<u32>);
        self.0 = self.0.add(size_of_val(vector));
        vector
    }
}
