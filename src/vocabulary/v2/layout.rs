//! Where the parts of a table lie. Those before the texts are placed from the table's start, and
//! those after them from its end, so the count of tokens gives every place.

use crate::table::{Format, HEADER};
use crate::vocabulary::group::{GROUPS, LENGTH_BITS};

pub const FORMAT: Format = Format { magic: *b"psVO", version: 2 };
/// The rank at which each group starts. The count follows, which is where the last one ends.
pub const STARTS_AT: usize = HEADER;
pub const COUNT_AT: usize = STARTS_AT + 4 * GROUPS;
pub const LOWS_AT: usize = COUNT_AT + 4;

/// Tokens for each whole offset.
pub const BLOCK: usize = 16;
/// A text of this many bytes is longer than the low bytes of two offsets can tell.
pub const LONG: usize = 256;
pub const CODE_BITS: usize = 4;
pub const PLANES: usize = CODE_BITS + LENGTH_BITS;
/// Nibbles in a `u64`.
pub const NIBBLES: usize = 16;

pub const fn bases_at(count: usize) -> usize {
    LOWS_AT + count + 1
}

pub const fn plane_at(count: usize, plane: usize) -> usize {
    bases_at(count) + 4 * (count.div_ceil(BLOCK) + 1) + 4 * count.div_ceil(32) * plane
}

pub const fn longs_at(count: usize) -> usize {
    plane_at(count, PLANES)
}

/// There is room for as many long texts as there could be, so that sizes are known beforehand.
pub const fn texts_at(count: usize, total_bytes: usize) -> usize {
    let most_longs = if total_bytes / LONG < count { total_bytes / LONG } else { count };
    longs_at(count) + 4 * most_longs
}

/// The bytes of an id in the sorted order.
pub const fn id_size(count: usize) -> usize {
    if count <= 1 << 16 { 2 } else { 3 }
}

pub const fn nibbles_size(nibbles: usize) -> usize {
    8 * nibbles.div_ceil(NIBBLES)
}

/// The size of what follows the texts: the order, the shared lengths, and their minima.
pub const fn sorted_size(count: usize) -> usize {
    id_size(count) * count + nibbles_size(count) + nibbles_size(count.div_ceil(NIBBLES))
}

pub const fn table_size(count: usize, total_bytes: usize) -> usize {
    (texts_at(count, total_bytes) + sorted_size(count)).saturating_add(total_bytes)
}
