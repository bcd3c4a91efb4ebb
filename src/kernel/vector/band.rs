//! Picking out the scores between two bounds.

use fearless_simd::prelude::*;

use super::{LANES, Vector};

/// Scores tested together, for a bit each in a `u64`.
const GROUP: usize = 64;

impl Vector {
    /// [`crate::kernel::Kernel::each_within`] for the scores that fill whole groups. It returns
    /// the others.
    pub fn each_within(
        self,
        scores: &[f32],
        [floor, top]: [f32; 2],
        mut visit: impl FnMut(f32),
    ) -> &[f32] {
        let (groups, rest) = scores.as_chunks::<GROUP>();
        vectorize!(self, {
            for group in groups {
                let mut hits = 0;
                for (index, lanes) in group.as_chunks().0.iter().enumerate() {
                    let lanes = self.load(lanes);
                    let is_within = lanes.simd_ge(floor) & lanes.simd_le(top);
                    hits |= is_within.to_bitmask() << (index * LANES);
                }
                while let Some(&score) = group.get(hits.trailing_zeros() as usize) {
                    visit(score);
                    hits &= hits - 1;
                }
            }
        });
        rest
    }
}
