//! Small tables made from the rows while compiling, so that a program links only the facts that it
//! reads.
#![allow(clippy::indexing_slicing, clippy::panic, reason = "at compile time")]

/// A constant slice of `$type`, with an item for each row for which `$item` is `Some`.
macro_rules! from_rows {
    ($type:ty, |$row:ident| $item:expr) => {{
        use $crate::stage::{STAGES, extract};
        #[allow(clippy::indexing_slicing, reason = "at compile time")]
        const ITEMS: [Option<$type>; STAGES.len()] = {
            let (mut items, mut nth) = ([None; STAGES.len()], 0);
            while nth < STAGES.len() {
                let $row = &STAGES[nth];
                items[nth] = $item;
                nth += 1;
            }
            items
        };
        &extract::present::<$type, { extract::count(&ITEMS) }>(&ITEMS)
    }};
}

pub(crate) use from_rows;

pub const fn count<T>(items: &[Option<T>]) -> usize {
    let (mut count, mut nth) = (0, 0);
    while nth < items.len() {
        count += items[nth].is_some() as usize;
        nth += 1;
    }
    count
}

/// The items that are `Some`, of which there are `N`.
pub const fn present<T: Copy, const N: usize>(mut items: &[Option<T>]) -> [T; N] {
    while let [None, later @ ..] = items {
        items = later;
    }
    let [Some(first), ..] = *items else { panic!("no row has an item") };
    let (mut present, mut len) = ([first; N], 0);
    while let [item, later @ ..] = items {
        if let Some(item) = *item {
            present[len] = item;
            len += 1;
        }
        items = later;
    }
    present
}
