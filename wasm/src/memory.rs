//! The lists that JavaScript writes into blocks of memory.

use core::{mem, slice};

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
