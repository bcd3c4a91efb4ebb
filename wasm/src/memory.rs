//! What JavaScript writes into blocks of memory. Only it makes these values, and Rust keeps nothing
//! that it reads from them beyond a call.

use core::marker::PhantomData;
use core::{mem, slice};

// JavaScript writes a bias entry as the token and then the value.
const _: () = assert!(mem::offset_of!((u32, f32), 0) == 0 && size_of::<(u32, f32)>() == 8);

/// An array in a block. An absent one has the address 0.
#[repr(C)]
pub struct List<T> {
    address: f64,
    len: f64,
    item: PhantomData<T>,
}

impl<T> List<T> {
    pub fn is_given(&self) -> bool {
        self.address != 0.0
    }

    pub fn items<'a>(&self) -> &'a [T] {
        if !self.is_given() {
            return &[];
        }
        // SAFETY: the block holds that many items until the export returns.
        unsafe { slice::from_raw_parts(self.address as usize as *const T, self.len as usize) }
    }
}

/// A list of lists of tokens.
#[repr(transparent)]
pub struct Sequences(List<List<u32>>);

impl Sequences {
    /// Turns the lists into slices in place, and leaves this one empty.
    pub fn take<'a>(&mut self) -> &'a [&'a [u32]] {
        let (lists, len) = (self.0.address as usize as *mut List<u32>, mem::take(&mut self.0.len));
        let slices = lists.cast::<&[u32]>();
        for index in 0..len as usize {
            // SAFETY: a slice is smaller than a `List`, so this overwrites only what has been read.
            unsafe { slices.add(index).write(lists.add(index).read().items()) }
        }
        List { address: self.0.address, len, item: PhantomData }.items()
    }
}

/// The address of a structure that may be left out, as large as a [`List`].
#[repr(C)]
pub struct Maybe<T> {
    given: f64,
    address: f64,
    item: PhantomData<T>,
}

impl<T> Maybe<T> {
    pub fn get<'a>(&self) -> Option<&'a T> {
        // SAFETY: the block holds one until the export returns.
        (self.given != 0.0).then(|| unsafe { &*(self.address as usize as *const T) })
    }
}
