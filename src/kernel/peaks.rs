//! The largest logit of each block of a row.

const BLOCKS: usize = if super::vector::COMPILED { 512 } else { 0 };

/// Block maxima. They give a top-k scan its floor, and let every later scan skip the blocks that
/// cannot matter.
#[allow(dead_code, reason = "only the vector kernel reads them")]
pub struct Peaks {
    /// −∞ for a block without candidates, and after the last block.
    pub(super) maxima: [f32; BLOCKS],
    /// A block holds `1 << shift` logits.
    pub(super) shift: u32,
    pub(super) blocks: usize,
}

impl Peaks {
    pub const EMPTY: Self = Self { maxima: [f32::NEG_INFINITY; BLOCKS], shift: 0, blocks: 0 };
}
