//! The second order of candidates: by nearness to a given gap, which `typical` needs.

use crate::kernel::{ROOMY, Softmax, is_live, saturate};

#[derive(Clone, Copy)]
pub(crate) struct Centre {
    softmax: Softmax,
    gap: f32,
    /// Pointers, so that only firmware with such an order links their code.
    nearness: fn(&Self, f32) -> f32,
    floor: fn(&Self, f32) -> f32,
}

impl Centre {
    pub fn new(softmax: Softmax, gap: f32) -> Self {
        let floor = |centre: &Self, nearness: f32| {
            // With a margin for rounding.
            let gap = (centre.gap + nearness) * 1.001 - 0.001;
            if is_live(gap) { centre.softmax.floor_at(gap) } else { f32::MIN }
        };
        Self { softmax, gap, nearness: Self::measure, floor }
    }

    /// The distance in nats, negated, so that nearer is higher.
    #[inline]
    pub fn nearness(&self, score: f32) -> f32 {
        if ROOMY { self.measure(score) } else { (self.nearness)(self, score) }
    }

    #[inline]
    fn measure(&self, score: f32) -> f32 {
        saturate(-(self.softmax.gap(score) - self.gap).abs())
    }

    /// A score below which no candidate is this near.
    pub fn floor(&self, nearness: f32) -> f32 {
        (self.floor)(self, nearness)
    }
}
