//! An in-place sort. Those in `core` can panic, and take several KB of flash.

pub(crate) fn heapsort<T: Copy>(items: &mut [T], less: impl Fn(T, T) -> bool) {
    let sift = |heap: &mut [T], mut parent: usize| {
        while let Some(&(mut larger)) = heap.get(2 * parent + 1) {
            let mut child = 2 * parent + 1;
            if let Some(&right) = heap.get(child + 1).filter(|&&right| less(larger, right)) {
                (child, larger) = (child + 1, right);
            }
            match heap.get_disjoint_mut([parent, child]) {
                Ok([above, below]) if less(*above, larger) => core::mem::swap(above, below),
                _ => break,
            }
            parent = child;
        }
    };
    for parent in (0..items.len() / 2).rev() {
        sift(items, parent);
    }
    let mut heap = items;
    while let Some((last, rest)) = heap.split_last_mut() {
        if let Some(largest) = rest.first_mut() {
            core::mem::swap(largest, last);
        }
        sift(rest, 0);
        heap = rest;
    }
}
