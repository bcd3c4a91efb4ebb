//! Objects in the caller's memory: whether one is set up and free, and its last fault.

use crate::fault::{Cause, Fault, Outcome, Status};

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

#[derive(Clone, Copy)]
enum Phase {
    Failed,
    Ready,
    /// In a call, whose callback may try another.
    Busy,
}

#[repr(C, align(8))]
struct Head {
    /// A mark, the kind and the phase, mixed with the address. Memory that is zero, left over from
    /// something else or copied does not have it.
    tag: usize,
    fault: Option<Fault>,
}

#[repr(C)]
struct Object<Body> {
    head: Head,
    body: Body,
}

/// cbindgen:ignore
const MARK: usize = 0x9d5c_a300;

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

/// Sets up an object of `size` bytes, which needs `more` of them than every one of its kind does.
pub unsafe fn set_up<C: Cell>(
    cell: *mut C,
    size: usize,
    more: usize,
    make: impl FnOnce() -> Outcome<C::Body>,
) -> Status {
    const { assert!(end_of_body::<C>() <= promised_size::<C>(), "raise the object's WORDS_") };
    let (object, head) = (cell.cast::<Object<C::Body>>(), cell.cast::<Head>());
    match claim(head, C::KIND, size, promised_size::<C>().saturating_add(more)) {
        Status::PicosamplerOk => {
            let outcome = make().map(|body| (&raw mut (*object).body).write(body));
            leave(head, C::KIND, &outcome, Phase::Failed)
        }
        refusal => refusal,
    }
}

#[inline(never)]
unsafe fn claim(head: *mut Head, kind: Kind, size: usize, needed: usize) -> Status {
    if !is_usable(head) {
        return Status::PicosamplerBadPointer;
    }
    if size < size_of::<usize>() {
        return Status::PicosamplerTooSmall;
    }
    // Volatile, since the memory may never have been written.
    if (&raw const (*head).tag).read_volatile() == tag(head, kind, Phase::Busy) {
        return Status::PicosamplerWrongOrder;
    }
    (*head).tag = 0;
    if size < size_of::<Head>() {
        return Status::PicosamplerTooSmall;
    }
    (&raw mut (*head).fault).write(None);
    if size < needed {
        let fault = Status::PicosamplerTooSmall.because(Cause::Needs(needed));
        return leave(head, kind, &Err(fault), Phase::Failed);
    }
    Status::PicosamplerOk
}

/// Makes a call on an object, and notes its fault.
pub unsafe fn with<C: Cell>(cell: *mut C, call: impl FnOnce(&mut C::Body) -> Outcome) -> Status {
    let (object, head) = (cell.cast::<Object<C::Body>>(), cell.cast::<Head>());
    match enter(head, C::KIND) {
        Status::PicosamplerOk => leave(head, C::KIND, &call(&mut (*object).body), Phase::Ready),
        refusal => refusal,
    }
}

#[inline(never)]
unsafe fn enter(head: *mut Head, kind: Kind) -> Status {
    let status = check(head, kind);
    if status == Status::PicosamplerOk {
        (*head).tag = tag(head, kind, Phase::Busy);
    }
    status
}

#[inline(never)]
unsafe fn leave(head: *mut Head, kind: Kind, outcome: &Outcome, after_fault: Phase) -> Status {
    let (status, phase) = match outcome {
        Ok(()) => (Status::PicosamplerOk, Phase::Ready),
        Err(fault) => (fault.status, after_fault),
    };
    (*head).tag = tag(head, kind, phase);
    (*head).fault = outcome.err();
    status
}

#[inline(never)]
unsafe fn check(head: *const Head, kind: Kind) -> Status {
    if !is_usable(head) {
        return Status::PicosamplerBadPointer;
    }
    match (&raw const (*head).tag).read_volatile() {
        found if found == tag(head, kind, Phase::Ready) => Status::PicosamplerOk,
        found if found == tag(head, kind, Phase::Busy) => Status::PicosamplerWrongOrder,
        _ => Status::PicosamplerNotSetUp,
    }
}

/// An object that is only read. It may be shared, so it is told of no fault.
pub unsafe fn read<'a, C: Cell>(cell: *const C) -> Outcome<&'a C::Body> {
    match check(cell.cast(), C::KIND) {
        Status::PicosamplerOk => Ok(&(*cell.cast::<Object<C::Body>>()).body),
        Status::PicosamplerNotSetUp => Err(Status::PicosamplerNotSetUp.because(Cause::Argument)),
        refusal => Err(refusal.because(Cause::Unknown)),
    }
}

pub unsafe fn read_optional<'a, C: Cell>(cell: *const C) -> Outcome<Option<&'a C::Body>> {
    if cell.is_null() { Ok(None) } else { read(cell).map(Some) }
}

/// The status of a call that has no object to note its fault in.
pub fn status_of(call: impl FnOnce() -> Outcome) -> Status {
    call().map_or_else(|fault| fault.status, |()| Status::PicosamplerOk)
}

/// The fault of the last call on an object of any kind, if it is one and that call has returned.
pub unsafe fn last_fault(object: *const ()) -> Option<Fault> {
    let head = Some(object.cast::<Head>()).filter(|&head| is_usable(head))?;
    let found = (&raw const (*head).tag).read_volatile() ^ head.addr();
    if found & !0xff == MARK && found & 3 != Phase::Busy as usize { (*head).fault } else { None }
}
