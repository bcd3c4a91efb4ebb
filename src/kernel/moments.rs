//! An estimate of the scores' standard deviation, from one vector pass.

use super::{Kernel, is_live};

/// The most that one rounding to `f32` changes a normal number, as a share of it.
pub const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
/// How many scores choose the centre.
const SAMPLE: usize = 32;

/// Sums of the candidates' distances from a centre. They are rounded, and depend on their order.
#[derive(Clone, Copy)]
pub struct Moments {
    /// Exact, like the count.
    pub worst: f32,
    pub count: usize,
    /// Any will do. The nearer it is to the mean, the closer are the bounds.
    pub(super) centre: f32,
    pub(super) sum: f64,
    pub(super) squares: f64,
}

impl Moments {
    pub const EMPTY: Self =
        Self { worst: f32::INFINITY, count: 0, centre: 0.0, sum: 0.0, squares: 0.0 };
    /// A term goes through at most this many additions as an `f32`.
    pub(super) const NARROW_TERMS: usize = 4;

    pub fn mean(&self) -> f64 {
        f64::from(self.centre) + self.sum / self.count as f64
    }

    /// The least and the most that the standard deviation can be, if the scores' range is finite.
    pub fn deviation(&self) -> [f64; 2] {
        let count = self.count as f64;
        let (mean, mean_square) = (self.sum / count, self.squares / count);
        // Each sum is off by at most this share of the sum of its terms' sizes: two roundings for
        // a squared distance, one for the product, one an addition, and one to spare.
        let share = (Self::NARROW_TERMS + 4) as f64 * ROUNDING + (count + 8.0) * f64::EPSILON;
        // Squares that underflow are off by less than the least normal number.
        let size = libm::sqrt(mean_square + f64::from(f32::MIN_POSITIVE));
        let doubt = share * size * (size + 2.0 * mean.abs()) + f64::from(f32::MIN_POSITIVE);
        let variance = mean_square - mean * mean;
        [variance - doubt, variance + doubt].map(|v| if v > 0.0 { libm::sqrt(v) } else { 0.0 })
    }
}

impl Kernel {
    /// Adds the scores that are neither NaN nor −∞; none may be +∞. Only the vector path does: in
    /// scalar code the exact sums cost little more.
    pub fn add_moments(self, moments: &mut Moments, scores: &[f32]) {
        let Some(vector) = self.extras() else { return };
        if moments.count == 0 {
            moments.centre = rough_mean(scores);
        }
        vector.add_moments(moments, scores);
    }
}

/// It lies within the candidates' range or is 0, so a distance overflows only if the range does.
fn rough_mean(scores: &[f32]) -> f32 {
    let sample = scores.iter().step_by(scores.len() / SAMPLE + 1).filter(|&&score| is_live(score));
    let (sum, count) = sample.fold((0.0, 0), |(sum, n), &score| (sum + f64::from(score), n + 1));
    (sum / f64::from(count.max(1))) as f32
}
