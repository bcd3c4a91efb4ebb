//! Ownership for the core's types, which only borrow, in objects that JavaScript frees in any order.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;

/// Shares some arrays, which live until its last clone is dropped.
#[derive(Clone, Default)]
pub struct Keeper(Vec<Rc<dyn Any>>);

impl Keeper {
    /// # Safety
    ///
    /// The slice, and whatever borrows it, may be used only while this keeper or a clone lives.
    pub unsafe fn keep<T: 'static>(&mut self, items: Vec<T>) -> &'static [T] {
        let items = Rc::new(items);
        let slice: *const [T] = items.as_slice();
        self.0.push(items);
        // SAFETY: the vector is never changed, and the caller outlives no keeper of it.
        unsafe { &*slice }
    }
}
