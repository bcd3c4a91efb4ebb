//! Picking out the scores between two bounds.

use super::Kernel;

impl Kernel {
    /// Shows `visit` the scores from `floor` to `top`, both included, in their order.
    #[inline]
    pub fn each_within(self, scores: &[f32], [floor, top]: [f32; 2], mut visit: impl FnMut(f32)) {
        let rest = match self.0 {
            Some(vector) => vector.each_within(scores, [floor, top], &mut visit),
            None => scores,
        };
        // One branch, which is rarely taken; either half alone can be a toss-up.
        rest.iter().copied().filter(|&score| (floor <= score) & (score <= top)).for_each(visit);
    }
}
