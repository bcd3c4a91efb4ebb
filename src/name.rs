//! The names of stages, as small numbers. Firmware that never prints an error links no text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Name {
    Mask,
    LogitBias,
    Softcap,
    Penalties,
    Dry,
    NoRepeatNgram,
    TopNSigma,
    TopK,
    TailFree,
    Typical,
    TopP,
    MinP,
    TopA,
    Epsilon,
    Eta,
    Xtc,
    Temperature,
    DynamicTemperature,
    Custom,
    Greedy,
    Dist,
    Gumbel,
    Mirostat,
    MirostatV2,
    AdaptiveP,
    CustomSelector,
    /// Not a stage: a request's bans.
    Ban,
}

impl Name {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Mask => "mask",
            Self::LogitBias => "logit_bias",
            Self::Softcap => "softcap",
            Self::Penalties => "penalties",
            Self::Dry => "dry",
            Self::NoRepeatNgram => "no_repeat_ngram",
            Self::TopNSigma => "top_n_sigma",
            Self::TopK => "top_k",
            Self::TailFree => "tail_free",
            Self::Typical => "typical",
            Self::TopP => "top_p",
            Self::MinP => "min_p",
            Self::TopA => "top_a",
            Self::Epsilon => "epsilon",
            Self::Eta => "eta",
            Self::Xtc => "xtc",
            Self::Temperature => "temperature",
            Self::DynamicTemperature => "dynamic_temperature",
            Self::Custom => "custom",
            Self::Greedy => "greedy",
            Self::Dist => "dist",
            Self::Gumbel => "gumbel",
            Self::Mirostat => "mirostat",
            Self::MirostatV2 => "mirostat_v2",
            Self::AdaptiveP => "adaptive_p",
            Self::CustomSelector => "custom_selector",
            Self::Ban => "ban",
        }
    }
}
