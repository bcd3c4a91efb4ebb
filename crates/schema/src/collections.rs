//! Hashed collections that keep their order, so that one input always gives one table.

use foldhash::fast::FixedState;

pub type Map<K, V> = indexmap::IndexMap<K, V, FixedState>;
pub type Set<T> = indexmap::IndexSet<T, FixedState>;

/// Adds to a short list what it does not have yet.
pub fn extend_new<T: PartialEq + Clone>(list: &mut alloc::vec::Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
