//! Pointers from C as references. Each is null or valid for its count; the rest is checked here.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::NonNull;

use crate::fault::{Fault, Outcome};

/// Checks an array of `count` items. Not generic, so it is linked once.
#[inline(never)]
fn check(address: usize, count: usize, size_log: u32, alignment: usize) -> Outcome {
    if count == 0 {
        Ok(())
    } else if address == 0 {
        Err(Fault::Null)
    } else if address & (alignment - 1) != 0 {
        Err(Fault::Misaligned)
    } else if count > isize::MAX as usize >> size_log {
        Err(Fault::Count)
    } else {
        Ok(())
    }
}

#[inline(always)]
fn checked<T>(pointer: *const T, count: usize) -> Outcome<*mut T> {
    let size_log = const { size_of::<T>().next_power_of_two().ilog2() };
    check(pointer.addr(), count, size_log, align_of::<T>())?;
    Ok(if count == 0 { NonNull::dangling().as_ptr() } else { pointer.cast_mut() })
}

/// For memory that C uses too, between the calls that use this.
#[inline(always)]
pub fn raw_slice<T>(pointer: *const T, count: usize) -> Outcome<*mut [T]> {
    Ok(core::ptr::slice_from_raw_parts_mut(checked(pointer, count)?, count))
}

pub unsafe fn slice<'a, T>(pointer: *const T, count: usize) -> Outcome<&'a [T]> {
    Ok(&*raw_slice(pointer, count)?)
}

pub unsafe fn slice_mut<'a, T>(pointer: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    Ok(&mut *raw_slice(pointer, count)?)
}

/// Storage for a table that is made from `input`.
pub unsafe fn storage<'a>(pointer: *mut u8, size: usize, input: &[u8]) -> Outcome<&'a mut [u8]> {
    if overlap(&addresses(pointer, size), &addresses(input.as_ptr(), input.len())) {
        return Err(Fault::Overlap);
    }
    slice_mut(pointer, size)
}

pub fn addresses<T>(pointer: *const T, count: usize) -> Range<usize> {
    pointer.addr()..pointer.addr().saturating_add(count.saturating_mul(size_of::<T>()))
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// A place for a result. Take it before the work, so that a call which fails changes nothing.
pub unsafe fn out<'a, T>(pointer: *mut T) -> Outcome<&'a mut MaybeUninit<T>> {
    Ok(&mut *checked(pointer, 1)?.cast())
}

pub unsafe fn optional<'a, T>(pointer: *const T) -> Outcome<Option<&'a T>> {
    Ok(slice(pointer, usize::from(!pointer.is_null()))?.first())
}

pub unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a [u8]> {
    Ok(CStr::from_ptr(checked(pointer, 1)?).to_bytes())
}

/// A C string that is not null.
#[repr(transparent)]
pub struct Text(NonNull<c_char>);

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: only `texts` makes these.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }.to_bytes()
    }
}

pub unsafe fn texts<'a>(pointer: *const *const c_char, count: usize) -> Outcome<&'a [Text]> {
    slice(pointer, count)?.iter().try_for_each(|&text| checked(text, 1).map(drop))?;
    slice(pointer.cast(), count)
}

/// A struct that starts with its size. A later header's is taken if it uses no later member.
pub unsafe fn sized<T>(pointer: *const T) -> Outcome<*mut T> {
    let pointer = checked(pointer, 1)?;
    let later = pointer.cast::<usize>().read().checked_sub(size_of::<T>());
    // The bound keeps a size that was never set from leading far out of the struct.
    let is_unused = |&len: &usize| {
        len <= size_of::<T>() && (0..len).all(|at| pointer.add(1).cast::<u8>().add(at).read() == 0)
    };
    let known = later.filter(is_unused).map(|_| pointer);
    known.ok_or(Fault::StructSize)
}
