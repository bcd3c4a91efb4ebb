//! Blocks of memory that JavaScript owns, and the lists in them.

use alloc::alloc::{Layout, alloc, dealloc};
use core::{mem, ptr, slice};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};
use wasm_bindgen::prelude::wasm_bindgen;

#[global_allocator]
static ALLOCATOR: WasmDynamicTalc = new_wasm_dynamic_allocator();

/// Never empty, and aligned for vector loads.
fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.max(1), 16).ok()
}

/// A new block, or null if memory cannot grow that far.
#[wasm_bindgen]
pub fn allocate(bytes: usize) -> *mut u8 {
    // SAFETY: the layout is not empty.
    layout(bytes).map_or(ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

/// Takes back a block, given the size that it was allocated with.
#[wasm_bindgen]
pub unsafe fn release(block: *mut u8, bytes: usize) {
    if let Some(layout) = layout(bytes) {
        unsafe { dealloc(block, layout) }
    }
}

/// An array in a block. An absent one has the address 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct List {
    address: f64,
    len: f64,
}

// JavaScript writes a bias entry as the token and then the value.
const _: () = assert!(mem::offset_of!((u32, f32), 0) == 0 && size_of::<(u32, f32)>() == 8);

impl List {
    pub fn is_given(self) -> bool {
        self.address != 0.0
    }

    pub unsafe fn items<'a, T>(self) -> &'a [T] {
        if !self.is_given() {
            return &[];
        }
        unsafe { slice::from_raw_parts(self.address as usize as *const T, self.len as usize) }
    }

    /// Turns a list of lists into slices, in place. Call it once for a list.
    pub unsafe fn sequences<'a>(self) -> &'a [&'a [u32]] {
        let lists = self.address as usize as *mut List;
        for index in 0..self.len as usize {
            // A slice is smaller than a `List`, so this overwrites only what has been read.
            unsafe { lists.cast::<&[u32]>().add(index).write(lists.add(index).read().items()) }
        }
        unsafe { self.items() }
    }
}
