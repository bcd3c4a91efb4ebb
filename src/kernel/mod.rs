//! The loops that touch every logit, as scalar and vector twins that agree bit for bit.

mod band;
mod entries;
mod key;
mod moments;
mod noise;
mod peaks;
mod scalar;
mod soft_float;
mod softmax;
#[cfg(test)]
mod tests;

#[cfg_attr(
    not(all(
        feature = "simd",
        any(
            all(target_arch = "x86_64", target_feature = "sse2"),
            all(target_arch = "aarch64", target_feature = "neon"),
            all(target_arch = "wasm32", target_feature = "simd128"),
        )
    )),
    path = "no_vector.rs"
)]
mod vector;

use core::ops::Range;

pub(crate) use entries::{Batch, Entries};
pub(crate) use key::{Key, is_live, rank, saturate, unrank};
pub(crate) use moments::{Moments, ROUNDING};
pub(crate) use noise::Noise;
pub(crate) use peaks::Peaks;
pub(crate) use scalar::{Encoding, Gate};
pub(crate) use soft_float::product;
pub(crate) use softmax::{HALVING_BITS, Softmax, Sums};
use vector::Vector;

/// Whether scratch arrays are sized for speed (hosts, browsers) or for a chip's stack.
pub(crate) const ROOMY: bool = vector::COMPILED || cfg!(target_family = "wasm");

/// Set for the npm package, whose download does without the shortcuts of rarer stages and rows.
pub(crate) const THRIFTY: bool = cfg!(picosampler_thrifty);

/// The code path that runs the loops.
#[derive(Clone, Copy)]
pub struct Kernel(Option<Vector>);

/// Which logits a scan wants.
pub struct Sieve<'a> {
    pub kernel: Kernel,
    /// The lowest score to deliver; never NaN or −∞.
    pub floor: f32,
    /// `floor` in the source's own number format.
    pub gate: Gate,
    pub peaks: Hint<'a, Peaks>,
    /// A sparse bit mask, outside which no token is wanted.
    pub only: Hint<'a, Picks<'a>>,
}

/// The words of a bit mask, from the word `first` on.
pub struct Picks<'a> {
    pub first: usize,
    pub words: &'a [u32],
}

/// Something that can speed a scan up. On a chip it takes no room, and is never there.
pub struct Hint<'a, T: ?Sized>([Option<&'a T>; ROOMY as usize]);

impl<'a, T: ?Sized> Hint<'a, T> {
    #[inline]
    pub fn new(hint: Option<&'a T>) -> Self {
        Self([hint; _])
    }

    #[inline]
    pub fn get(&self) -> Option<&'a T> {
        *self.0.first()?
    }
}

impl Kernel {
    pub const SCALAR: Self = Self(None);

    pub fn fastest() -> Self {
        Self(Vector::detect())
    }

    pub fn is_vector(self) -> bool {
        self.0.is_some()
    }

    /// The vectors, for the loops that are not worth a download.
    fn extras(self) -> Option<Vector> {
        self.0.filter(|_| !THRIFTY)
    }

    pub fn has_extras(self) -> bool {
        self.extras().is_some()
    }

    /// Fills `peaks` from a whole row. The scalar path has none: a second pass costs it more
    /// than they save.
    pub fn find_peaks<E: Encoding>(self, encoding: &E, row: &[E::Raw], peaks: &mut Peaks) -> bool {
        self.0.map(|vector| vector.find_peaks(encoding, row, peaks)).is_some()
    }

    /// A score that at least `want` logits reach, and not many more.
    pub fn guess_floor(self, peaks: &Peaks, want: usize) -> Option<f32> {
        self.0?.guess_floor(peaks, want)
    }

    /// Drops the entries whose key is below `bound`, and the dead ones.
    pub fn retain(self, entries: &mut Entries<'_>, bound: Key) {
        let (read, kept) = self.extras().map_or((0, 0), |vector| vector.retain(entries, bound));
        scalar::retain(entries, bound, read, kept);
    }

    /// The sum of the scores' weights.
    pub fn mass(self, softmax: &Softmax, scores: &[f32]) -> u64 {
        let (sums, rest) = self.vector_sums::<false>(softmax, scores);
        rest.iter().fold(sums.mass, |mass, &score| mass + u64::from(softmax.weight(score)))
    }

    /// [`Self::mass`] for logits that may be NaN, if the vector path can take them.
    pub fn mass_of_row(self, softmax: &Softmax, row: &[f32]) -> Option<u64> {
        let (mass, rest) = self.extras()?.mass_of_row(softmax.max(), softmax.factor()?, row);
        let rest = rest.iter().filter(|&&score| is_live(score));
        Some(rest.fold(mass, |mass, &score| mass + u64::from(softmax.weight(score))))
    }

    /// The mass, and what the entropy needs beside it.
    pub fn sums(self, softmax: &Softmax, scores: &[f32]) -> Sums {
        let (sums, rest) = self.vector_sums::<true>(softmax, scores);
        rest.iter().fold(sums, |sums, &score| sums + softmax.terms(score))
    }

    /// Writes the weights of as many scores as the vector path can take, and returns that number.
    pub fn weights(self, softmax: &Softmax, scores: &[f32], weights: &mut [u32]) -> usize {
        match (self.extras(), softmax.factor()) {
            (Some(vector), Some(factor)) => vector.weights(softmax.max(), factor, scores, weights),
            _ => 0,
        }
    }

    /// Shows `visit` each score's [depth and weight](Softmax::depth_and_weight).
    #[inline]
    pub fn each_weight(self, softmax: &Softmax, scores: &[f32], mut visit: impl FnMut(u32, u32)) {
        let mut rest = scores;
        if let (Some(vector), Some(factor)) = (self.extras(), softmax.factor()) {
            let [mut depths, mut weights] = [[0; Batch::STRIDE]; 2];
            let done =
                vector.depths_and_weights(softmax.max(), factor, scores, &mut depths, &mut weights);
            depths
                .iter()
                .zip(&weights)
                .take(done)
                .for_each(|(&depth, &weight)| visit(depth, weight));
            rest = scores.get(done..).unwrap_or_default();
        }
        for &score in rest {
            let (depth, weight) = softmax.depth_and_weight(score);
            visit(depth, weight);
        }
    }

    /// The highest of some candidates' scores, or `f32::MIN`.
    pub fn highest(self, scores: &[f32]) -> f32 {
        let (highest, rest) = self.0.map_or((f32::MIN, scores), |vector| vector.highest(scores));
        unrank(rest.iter().fold(rank(highest), |highest, &score| highest.max(rank(score))))
    }

    /// A shortcut for a few scores: a floor above the worst of them that keeps just those which,
    /// from the best down, first reach `need` in number or, with a softmax, in mass; and by how
    /// much they exceed it. It gives up when scores tie there, and on the scalar path.
    pub fn split(self, scores: &[f32], softmax: Option<&Softmax>, need: u64) -> Option<(f32, u64)> {
        let weighing = match softmax {
            Some(softmax) => Some((softmax.max(), softmax.factor()?)),
            None => None,
        };
        self.0?.split(scores, weighing, need)
    }

    /// Sums the scores that fill whole vectors, and returns the others.
    fn vector_sums<'s, const DEPTH: bool>(
        self,
        softmax: &Softmax,
        scores: &'s [f32],
    ) -> (Sums, &'s [f32]) {
        match (if DEPTH { self.extras() } else { self.0 }, softmax.factor()) {
            (Some(vector), Some(factor)) => vector.sums::<DEPTH>(softmax.max(), factor, scores),
            _ => (Sums::default(), scores),
        }
    }
}

impl Sieve<'_> {
    /// Appends the wanted logits among the tokens `range` until `batch` is full, and returns the
    /// first token not looked at. `raw` starts at token `first`.
    #[inline]
    pub fn sift<E: Encoding>(
        &self,
        encoding: &E,
        raw: &[E::Raw],
        first: usize,
        range: Range<usize>,
        batch: &mut Batch,
    ) -> usize {
        let wanted = range.start.wrapping_sub(first)..range.end.wrapping_sub(first);
        let Some(raw) = raw.get(wanted) else { return range.end };
        if let Some(picks) = self.only.get() {
            return range.start
                + scalar::pick(encoding, raw, range.start, picks, self.floor, batch);
        }
        let seen = match self.kernel.0 {
            Some(vector) => vector.sift(encoding, raw, range.start, self, batch),
            None => scalar::sift(encoding, raw, range.start, self, batch),
        };
        range.start + seen
    }
}
