//! Setting a sampler up: the caller's memory becomes the state, then the arrays.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use heapless::{Vec, VecView};
use picosampler::Chain;
use picosampler::lent::Slices;

use super::options::Options;
use super::{Core, Handle, SamplerCell};
use crate::chain::ChainCell;
use crate::fault::{Fault, Note, Noted, Outcome, Status};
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
    memory.set_up(size, |handle, note| memory.fill(handle, object::read(chain)?, seed, note))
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
    let is_nan = top_p.to_bits() << 1 > f32::INFINITY.to_bits() << 1;
    let is_off = !is_nan & !(1..1_f32.to_bits()).contains(&top_p.to_bits());
    let chain =
        Chain::new().temperature(temperature).top_p(if is_off { 1.0 } else { top_p }).dist();
    let memory = Memory { sampler, candidates, history, lists };
    memory.set_up(size, |handle, note| memory.fill(handle, &chain, seed, note))
}

pub(super) struct Memory {
    pub sampler: *mut SamplerCell,
    pub candidates: usize,
    pub history: usize,
    pub lists: usize,
}

/// cbindgen:ignore
const ARRAYS_AT: usize = object::end_of_body::<SamplerCell>();
/// Each of the two vectors takes a length, and less than as much again as padding.
/// cbindgen:ignore
const LENGTHS: usize = 4 * size_of::<usize>();

const _: () = assert!(
    ARRAYS_AT + LENGTHS <= object::promised_size::<SamplerCell>(),
    "raise PICOSAMPLER_SAMPLER_WORDS_"
);

impl Memory {
    /// What the capacities add to PICOSAMPLER_SAMPLER_CELLS.
    fn cells(&self) -> usize {
        self.candidates + self.history + self.lists.div_ceil(2)
    }

    pub unsafe fn set_up(
        &self,
        size: usize,
        fill: impl FnOnce(&mut MaybeUninit<Handle>, &mut Note) -> Outcome,
    ) -> Status {
        // Below this, no sum of bytes overflows.
        let is_possible = self.candidates | self.history | self.lists <= usize::MAX / 32;
        let more = if is_possible { self.cells() * size_of::<SamplerCell>() } else { usize::MAX };
        object::set_up_in_place(self.sampler, size, more, |it, note| fill(&mut *it.cast(), note))
    }

    /// Only within [`Self::set_up`], which has checked the size. If it succeeds, `handle` is written.
    /// Inlined, since a firmware has one caller of it.
    #[inline(always)]
    pub unsafe fn fill(
        &self,
        handle: &mut MaybeUninit<Handle>,
        chain: &Chain,
        seed: u64,
        note: &mut Note,
    ) -> Outcome {
        let arrays = self.sampler.byte_add(ARRAYS_AT);
        arrays.write_bytes(0, self.cells() + LENGTHS / size_of::<SamplerCell>());
        let mut free = Free(arrays.cast());
        // From the widest alignment down.
        let (recent, lists) = (free.vector(self.history), free.vector(self.lists));
        let candidates = (free.array(self.candidates), free.array(self.candidates));
        let history = (recent, free.array(self.history), free.array(self.history));
        let Some(slices) = Slices::new(candidates, history, lists) else {
            return Err(Fault::Capacities);
        };
        // A part at a time, or the whole would be put together on the stack first.
        let place = handle.as_mut_ptr();
        (&raw mut (*place).step).write(None);
        (&raw mut (*place).state.constraint).write(None);
        (&raw mut (*place).state.options).write(Options::none());
        (&raw mut (*place).state.core)
            .write(Core::without_grammar(slices.into_sampler(chain, seed)));
        handle.assume_init_mut().state.sampler().settle().noted(note)
    }
}

/// The start of zeroed memory that is not yet given out. It is aligned for whatever is taken next.
struct Free(*mut u8);

impl Free {
    /// All zeros must be a `T`.
    unsafe fn array<T>(&mut self, len: usize) -> &'static mut [T] {
        let start = self.0.cast::<T>();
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
