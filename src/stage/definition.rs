//! Stages as plain values.

use crate::kernel::rank;
use crate::name::Name;

/// One stage of a [`Chain`](crate::Chain), as a value to read. The chain's builder of the same
/// name makes it, and documents its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stage {
    /// See [`Chain::mask`](crate::Chain::mask).
    #[non_exhaustive]
    Mask {},
    /// See [`Chain::logit_bias`](crate::Chain::logit_bias).
    #[non_exhaustive]
    LogitBias {},
    /// See [`Chain::softcap`](crate::Chain::softcap).
    #[non_exhaustive]
    Softcap {
        /// The bound that logits approach.
        cap: f32,
    },
    /// See [`Chain::penalties`](crate::Chain::penalties).
    #[non_exhaustive]
    Penalties {
        /// How many of the newest tokens count.
        last_n: u32,
        /// Divides a positive logit and multiplies a negative one.
        repeat: f32,
        /// Subtracted for each occurrence.
        frequency: f32,
        /// Subtracted once.
        presence: f32,
    },
    /// See [`Chain::dry`](crate::Chain::dry).
    #[non_exhaustive]
    Dry {
        /// The penalty for the shortest repeat that has one.
        multiplier: f32,
        /// Its growth with each further token.
        base: f32,
        /// The length of that shortest repeat.
        allowed_length: u32,
        /// How many of the newest tokens count.
        last_n: u32,
    },
    /// See [`Chain::no_repeat_ngram`](crate::Chain::no_repeat_ngram).
    #[non_exhaustive]
    NoRepeatNgram {
        /// The length of the sequences that may not repeat.
        n: u32,
        /// How many of the newest tokens count.
        last_n: u32,
    },
    /// See [`Chain::top_n_sigma`](crate::Chain::top_n_sigma).
    #[non_exhaustive]
    TopNSigma {
        /// Standard deviations below the best logit.
        n: f32,
    },
    /// See [`Chain::top_k`](crate::Chain::top_k).
    #[non_exhaustive]
    TopK {
        /// How many to keep.
        k: u32,
    },
    /// See [`Chain::tail_free`](crate::Chain::tail_free).
    #[non_exhaustive]
    TailFree {
        /// The share of the curvature to keep.
        z: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::typical`](crate::Chain::typical).
    #[non_exhaustive]
    Typical {
        /// The mass to exceed.
        p: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::top_p`](crate::Chain::top_p).
    #[non_exhaustive]
    TopP {
        /// The mass to reach.
        p: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::min_p`](crate::Chain::min_p).
    #[non_exhaustive]
    MinP {
        /// The least probability, as a share of the best.
        p: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::top_a`](crate::Chain::top_a).
    #[non_exhaustive]
    TopA {
        /// The least probability, as a share of the square of the best.
        a: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::epsilon`](crate::Chain::epsilon).
    #[non_exhaustive]
    Epsilon {
        /// The least probability.
        epsilon: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::eta`](crate::Chain::eta).
    #[non_exhaustive]
    Eta {
        /// The least probability when the entropy is low.
        epsilon: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::xtc`](crate::Chain::xtc).
    #[non_exhaustive]
    Xtc {
        /// The chance that the stage acts in a step.
        probability: f32,
        /// The probability from which a token is a top choice.
        threshold: f32,
        /// The fewest to keep.
        min_keep: u32,
    },
    /// See [`Chain::temperature`](crate::Chain::temperature).
    #[non_exhaustive]
    Temperature {
        /// Divides the logits.
        t: f32,
    },
    /// See [`Chain::dynamic_temperature`](crate::Chain::dynamic_temperature).
    #[non_exhaustive]
    DynamicTemperature {
        /// The middle of the range.
        t: f32,
        /// Half its width.
        delta: f32,
        /// The power of the normalised entropy.
        exponent: f32,
    },
    /// See [`Chain::custom`](crate::Chain::custom).
    #[non_exhaustive]
    Custom {
        /// Its place among the lent stages.
        slot: u8,
    },
    /// See [`Chain::greedy`](crate::Chain::greedy).
    #[non_exhaustive]
    Greedy {},
    /// See [`Chain::dist`](crate::Chain::dist).
    #[non_exhaustive]
    Dist {},
    /// See [`Chain::gumbel`](crate::Chain::gumbel).
    #[non_exhaustive]
    Gumbel {},
    /// See [`Chain::mirostat`](crate::Chain::mirostat).
    #[non_exhaustive]
    Mirostat {
        /// The target surprise, in bits.
        tau: f32,
        /// The learning rate.
        eta: f32,
        /// How many of the best tokens estimate the slope.
        m: u32,
    },
    /// See [`Chain::mirostat_v2`](crate::Chain::mirostat_v2).
    #[non_exhaustive]
    MirostatV2 {
        /// The target surprise, in bits.
        tau: f32,
        /// The learning rate.
        eta: f32,
    },
    /// See [`Chain::adaptive_p`](crate::Chain::adaptive_p).
    #[non_exhaustive]
    AdaptiveP {
        /// The probability that chosen tokens should average.
        target: f32,
        /// How slowly earlier choices are forgotten.
        decay: f32,
    },
    /// See [`Chain::custom_selector`](crate::Chain::custom_selector).
    #[non_exhaustive]
    CustomSelector {},
}

impl Stage {
    /// The name of the builder that makes it, such as `top_k`.
    pub const fn name(&self) -> &'static str {
        self.id().as_str()
    }

    pub(crate) const fn id(&self) -> Name {
        match self {
            Self::Mask {} => Name::Mask,
            Self::LogitBias {} => Name::LogitBias,
            Self::Softcap { .. } => Name::Softcap,
            Self::Penalties { .. } => Name::Penalties,
            Self::Dry { .. } => Name::Dry,
            Self::NoRepeatNgram { .. } => Name::NoRepeatNgram,
            Self::TopNSigma { .. } => Name::TopNSigma,
            Self::TopK { .. } => Name::TopK,
            Self::TailFree { .. } => Name::TailFree,
            Self::Typical { .. } => Name::Typical,
            Self::TopP { .. } => Name::TopP,
            Self::MinP { .. } => Name::MinP,
            Self::TopA { .. } => Name::TopA,
            Self::Epsilon { .. } => Name::Epsilon,
            Self::Eta { .. } => Name::Eta,
            Self::Xtc { .. } => Name::Xtc,
            Self::Temperature { .. } => Name::Temperature,
            Self::DynamicTemperature { .. } => Name::DynamicTemperature,
            Self::Custom { .. } => Name::Custom,
            Self::Greedy {} => Name::Greedy,
            Self::Dist {} => Name::Dist,
            Self::Gumbel {} => Name::Gumbel,
            Self::Mirostat { .. } => Name::Mirostat,
            Self::MirostatV2 { .. } => Name::MirostatV2,
            Self::AdaptiveP { .. } => Name::AdaptiveP,
            Self::CustomSelector {} => Name::CustomSelector,
        }
    }

    /// Whether it chooses the token, and so ends a chain.
    pub const fn is_selector(&self) -> bool {
        matches!(
            self,
            Self::Greedy {}
                | Self::Dist {}
                | Self::Gumbel {}
                | Self::Mirostat { .. }
                | Self::MirostatV2 { .. }
                | Self::AdaptiveP { .. }
                | Self::CustomSelector {}
        )
    }

    /// False if its values turn it off, as `top_k` 0 or `top_p` 1 do.
    pub const fn acts(&self) -> bool {
        const ZERO: u32 = rank(0.0);
        const ONE: u32 = rank(1.0);
        match *self {
            Self::Softcap { cap: value }
            | Self::TopNSigma { n: value }
            | Self::MinP { p: value, .. }
            | Self::TopA { a: value, .. } => rank(value) > ZERO,
            Self::TailFree { z: value, .. }
            | Self::Typical { p: value, .. }
            | Self::TopP { p: value, .. } => rank(value) < ONE,
            Self::Epsilon { epsilon, .. } | Self::Eta { epsilon, .. } => {
                rank(epsilon) > ZERO && rank(epsilon) < ONE
            }
            Self::Penalties { last_n, repeat, frequency, presence } => {
                last_n > 0
                    && (rank(repeat) != ONE || rank(frequency) != ZERO || rank(presence) != ZERO)
            }
            Self::Dry { multiplier, base, last_n, .. } => {
                last_n > 0 && rank(multiplier) != ZERO && rank(base) >= ONE
            }
            Self::NoRepeatNgram { n, last_n } => n > 0 && last_n > 0,
            Self::TopK { k } => k > 0,
            Self::Xtc { probability, threshold, .. } => {
                rank(probability) > ZERO && rank(threshold) <= rank(0.5)
            }
            Self::Temperature { t } => rank(t) != ONE,
            Self::DynamicTemperature { t, delta, .. } => rank(t) != ONE || rank(delta) > ZERO,
            _ => true,
        }
    }

    pub(crate) const fn min_keep_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::TailFree { min_keep, .. }
            | Self::Typical { min_keep, .. }
            | Self::TopP { min_keep, .. }
            | Self::MinP { min_keep, .. }
            | Self::TopA { min_keep, .. }
            | Self::Epsilon { min_keep, .. }
            | Self::Eta { min_keep, .. }
            | Self::Xtc { min_keep, .. } => Some(min_keep),
            _ => None,
        }
    }

    pub(crate) const fn last_n_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Penalties { last_n, .. }
            | Self::Dry { last_n, .. }
            | Self::NoRepeatNgram { last_n, .. } => Some(last_n),
            _ => None,
        }
    }
}
