//! Scores as integers: the total order of candidates, without a float comparison.

/// A candidate's place in the order: a higher score first, then a lower id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u64);

const SIGN: u32 = 1 << 31;

/// An integer that orders like the score, with −0 equal to 0.
#[inline]
pub const fn rank(score: f32) -> u32 {
    let bits = score.to_bits();
    if bits < SIGN { bits + SIGN } else { bits.wrapping_neg() }
}

#[inline]
pub const fn unrank(rank: u32) -> f32 {
    f32::from_bits(if rank >= SIGN { rank - SIGN } else { rank.wrapping_neg() })
}

/// Whether this is a candidate's score: neither NaN nor −∞.
#[inline]
pub const fn is_live(score: f32) -> bool {
    rank(score).wrapping_sub(rank(f32::MIN)) <= rank(f32::INFINITY) - rank(f32::MIN)
}

/// Turns an overflow into the nearest finite number.
#[inline]
pub const fn saturate(value: f32) -> f32 {
    let bits = value.to_bits();
    if bits & !SIGN == f32::INFINITY.to_bits() { f32::from_bits(bits - 1) } else { value }
}

impl Key {
    /// At or below every candidate.
    pub const LOWEST: Self = Self::below_all(f32::MIN);
    /// At or above every candidate.
    pub const HIGHEST: Self = Self::new(f32::INFINITY, 0);

    #[inline]
    pub const fn new(score: f32, id: u32) -> Self {
        Self((rank(score) as u64) << 32 | !id as u64)
    }

    /// The bound that admits every candidate with at least this score.
    #[inline]
    pub const fn below_all(score: f32) -> Self {
        Self::new(score, u32::MAX)
    }

    #[inline]
    pub const fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub const fn score(self) -> f32 {
        unrank(self.rank())
    }

    #[inline]
    pub const fn id(self) -> u32 {
        !(self.0 as u32)
    }

    /// The highest key below this one.
    pub const fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}
