//! Objects in the caller's memory: whether one is set up and free, and its last fault.

use crate::fault::{Fault, Note, Outcome, Status};

/// The element of the C array that holds an object.
pub trait Cell {
    type Body;
    const KIND: Kind;
    /// The size that the header promises, in pointers. What the body leaves is the object's own.
    const WORDS: usize;
}

#[derive(Clone, Copy)]
pub enum Kind {
    Chain,
    Sampler,
    Vocabulary,
    Grammar,
    Stops,
}

/// The tag's lowest bits, which an object's address leaves free.
#[derive(Clone, Copy)]
enum Phase {
    Ready = 0,
    /// Being set up, or that has failed.
    Failed = 1,
    /// In a call, whose callback may try another.
    Busy = 2,
}

#[repr(C, align(8))]
struct Head {
    /// A mark, the kind and the phase, mixed with the address. Memory that is zero, left over from
    /// something else or copied does not have it.
    tag: usize,
    fault: Option<Fault>,
    note: Note,
}

#[repr(C)]
struct Object<Body> {
    head: Head,
    body: Body,
}

/// cbindgen:ignore
const MARK: usize = 0x9d5c_a300;

/// Whether any callback has run since the program began. Until then a busy tag is left over from
/// before a reset, as the heap's and the stack's bytes are, and must not bar setting up for good.
/// It only ever becomes true. Not every chip has atomics, so it is volatile.
/// cbindgen:ignore
static mut HAS_CALLED_BACK: bool = false;

pub fn expect_callbacks() {
    // SAFETY: all writers write this one byte alike, and a reader is right with either value.
    unsafe { (&raw mut HAS_CALLED_BACK).write_volatile(true) }
}

fn tag(head: *const Head, kind: Kind, phase: Phase) -> usize {
    head.addr() ^ (MARK | (kind as usize) << 2 | phase as usize)
}

fn is_usable(head: *const Head) -> bool {
    !head.is_null() && head.is_aligned()
}

/// Where an object's own memory starts, after its body.
pub const fn end_of_body<C: Cell>() -> usize {
    size_of::<Object<C::Body>>()
}

pub const fn promised_size<C: Cell>() -> usize {
    C::WORDS * size_of::<usize>()
}

/// Sets up an object of `size` bytes.
pub unsafe fn set_up<C: Cell>(
    cell: *mut C,
    size: usize,
    make: impl FnOnce(&mut Note) -> Outcome<C::Body>,
) -> Status {
    set_up_in_place(cell, size, 0, |body, note| make(note).map(|made| body.write(made)))
}

/// The same for a large body, which `fill` writes. It needs `more` bytes than all of its kind do.
pub unsafe fn set_up_in_place<C: Cell>(
    cell: *mut C,
    size: usize,
    more: usize,
    fill: impl FnOnce(*mut C::Body, &mut Note) -> Outcome,
) -> Status {
    const { assert!(end_of_body::<C>() <= promised_size::<C>(), "raise the object's WORDS_") };
    const { assert!(align_of::<Object<C::Body>>() <= size_of::<C>(), "a cell cannot align it") };
    let (object, head) = (cell.cast::<Object<C::Body>>(), cell.cast::<Head>());
    match claim(head, C::KIND, size, promised_size::<C>().saturating_add(more)) {
        Status::PicosamplerOk => leave(head, fill(&raw mut (*object).body, &mut (*head).note)),
        refusal => refusal,
    }
}

#[inline(never)]
unsafe fn claim(head: *mut Head, kind: Kind, size: usize, needed: usize) -> Status {
    if !is_usable(head) || size > isize::MAX as usize {
        return Status::PicosamplerBadPointer;
    }
    if size < size_of::<usize>() {
        return Status::PicosamplerTooSmall;
    }
    // Volatile, since the memory may never have been written.
    if (&raw const HAS_CALLED_BACK).read_volatile()
        && (&raw const (*head).tag).read_volatile() == tag(head, kind, Phase::Busy)
    {
        return Status::PicosamplerWrongOrder;
    }
    (*head).tag = 0;
    if size < size_of::<Head>() {
        return Status::PicosamplerTooSmall;
    }
    head.write(Head { tag: tag(head, kind, Phase::Failed), fault: None, note: Note::Blank });
    if size < needed { leave(head, Err((*head).note.needs(needed))) } else { Status::PicosamplerOk }
}

/// Makes a call on an object, and notes its fault.
pub unsafe fn with<C: Cell>(
    cell: *mut C,
    call: impl FnOnce(&mut C::Body, &mut Note) -> Outcome,
) -> Status {
    with_pointer(cell, |body, note| call(&mut *body, note))
}

/// The same for a body of which a part may be borrowed already.
pub unsafe fn with_pointer<C: Cell>(
    cell: *mut C,
    call: impl FnOnce(*mut C::Body, &mut Note) -> Outcome,
) -> Status {
    let (object, head) = (cell.cast::<Object<C::Body>>(), cell.cast::<Head>());
    match enter(head, C::KIND) {
        Status::PicosamplerOk => leave(head, call(&raw mut (*object).body, &mut (*head).note)),
        refusal => refusal,
    }
}

#[inline(never)]
unsafe fn enter(head: *mut Head, kind: Kind) -> Status {
    status_of(|| check(head, kind).map(|()| (*head).tag |= Phase::Busy as usize))
}

/// The object is ready after any call but a set-up that fails.
#[inline(never)]
unsafe fn leave(head: *mut Head, outcome: Outcome) -> Status {
    (*head).tag &=
        !(Phase::Busy as usize | if outcome.is_ok() { Phase::Failed as usize } else { 0 });
    (*head).fault = outcome.err();
    status_of(|| outcome)
}

#[inline(never)]
unsafe fn check(head: *const Head, kind: Kind) -> Outcome {
    if !is_usable(head) {
        return Err(if head.is_null() { Fault::Null } else { Fault::Misaligned });
    }
    match (&raw const (*head).tag).read_volatile() {
        found if found == tag(head, kind, Phase::Ready) => Ok(()),
        found if found == tag(head, kind, Phase::Busy) => Err(Fault::InUse),
        _ => Err(Fault::Argument),
    }
}

/// An object that is only read. It may be shared, so it is told of no fault.
pub unsafe fn read<'a, C: Cell>(cell: *const C) -> Outcome<&'a C::Body> {
    check(cell.cast(), C::KIND).map(|()| &(*cell.cast::<Object<C::Body>>()).body)
}

pub unsafe fn read_optional<'a, C: Cell>(cell: *const C) -> Outcome<Option<&'a C::Body>> {
    if cell.is_null() { Ok(None) } else { read(cell).map(Some) }
}

/// The status of a call that has no object to note its fault in.
pub fn status_of(call: impl FnOnce() -> Outcome) -> Status {
    call().map_or_else(Fault::status, |()| Status::PicosamplerOk)
}

pub struct LastFault {
    pub fault: Fault,
    pub note: Note,
    pub is_of_set_up: bool,
}

/// The fault of the last call on an object of any kind, if it is one and that call has returned.
pub unsafe fn last_fault(object: *const ()) -> Option<LastFault> {
    let head = Some(object.cast::<Head>()).filter(|&head| is_usable(head))?;
    let found = (&raw const (*head).tag).read_volatile() ^ head.addr();
    if found & !0xff != MARK || found & Phase::Busy as usize != 0 {
        return None;
    }
    let is_of_set_up = found & Phase::Failed as usize != 0;
    Some(LastFault { fault: (*head).fault?, note: (*head).note, is_of_set_up })
}
