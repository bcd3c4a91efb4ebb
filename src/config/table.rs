//! The one table of settings: their spellings, ranges and defaults.

use core::fmt;

use super::order::STEPS;

/// The values that a real setting may take. All are finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reals {
    Any,
    Probability,
    NotNegative,
    Positive,
}

impl Reals {
    pub fn contain(self, value: f32) -> bool {
        value.is_finite()
            && match self {
                Self::Any => true,
                Self::Probability => (0.0..=1.0).contains(&value),
                Self::NotNegative => value >= 0.0,
                Self::Positive => value > 0.0 && value.recip().is_finite(),
            }
    }
}

/// The values that a whole setting may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wholes {
    /// Below zero is off, like zero.
    Limit,
    Count,
    /// −1 is the whole history.
    Window,
    MirostatVersion,
}

impl Wholes {
    pub fn contain(self, value: i32) -> bool {
        match self {
            Self::Limit => true,
            Self::Count => value >= 0,
            Self::Window => value >= -1,
            Self::MirostatVersion => (0..=2).contains(&value),
        }
    }
}

/// What follows a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Real(Reals),
    Whole(Wholes),
    Seed,
    Bias,
    Breaker,
    StageNames,
    StageLetters,
    Selector,
    IgnoreEos,
}

/// What is allowed, to follow "expected".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Real(Reals::Any) => "a finite number, such as 0.5",
            Self::Real(Reals::Probability) => "a number from 0 to 1, such as 0.5",
            Self::Real(Reals::NotNegative) => "a finite number of at least 0, such as 0.5",
            Self::Real(Reals::Positive) => "a finite number above 0, such as 1.1",
            Self::Whole(Wholes::Limit) => "a whole number below 2^31, or 0 for off",
            Self::Whole(Wholes::Count) => "a whole number from 0 to 2^31 - 1",
            Self::Whole(Wholes::Window) => "a number of tokens, or -1 for the whole history",
            Self::Whole(Wholes::MirostatVersion) => "0 (off), 1 or 2",
            Self::Seed => "a whole number from 0 to 2^64 - 1, or -1 for none",
            Self::Bias => "a token id below 2^24 and a signed bias, such as 198+1.5 or 13-inf",
            Self::Breaker => "a text, or none",
            Self::StageNames => "names separated by ';', out of",
            Self::StageLetters => "letters, out of",
            Self::Selector => "dist, gumbel or greedy",
            Self::IgnoreEos => "no value",
        })?;
        STEPS.iter().try_for_each(|step| match (self, step.names, step.letter) {
            (Self::StageNames, [name, ..], _) => write!(f, " {name}"),
            (Self::StageLetters, [name, ..], Some(letter)) => write!(f, " {letter} ({name})"),
            _ => Ok(()),
        })
    }
}

pub(super) struct Setting {
    pub key: Key,
    /// The usual spelling comes first.
    pub flags: &'static [&'static str],
    pub kind: Kind,
    /// llama.cpp's default, as it would be typed; empty if there is nothing to type.
    pub default: &'static str,
    pub help: &'static str,
}

/// A setting's keys in files; empty where the engine has none. Modelfiles use a request's.
#[cfg(feature = "config-files")]
pub(super) struct Names {
    pub request: &'static str,
    pub transformers: &'static str,
}

macro_rules! table {
    ($($key:ident $flags:tt $request:literal $transformers:literal $kind:expr, $default:literal, $help:literal;)*) => {
        /// A setting's place in [`TABLE`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Key { $($key),* }

        pub(super) const TABLE: &[Setting] = {
            use {Kind::*, Reals::*, Wholes::*};
            &[$(Setting { key: Key::$key, flags: &$flags, kind: $kind, default: $default, help: $help }),*]
        };

        /// By [`Key`], and apart from [`TABLE`] so that firmware does not link them.
        #[cfg(feature = "config-files")]
        pub(super) const NAMES: &[Names] =
            &[$(Names { request: $request, transformers: $transformers }),*];
    };
}

// Key, flags, key in a request, key in generation_config.json, range, default, help.
table! {
    Temperature ["--temp", "--temperature"] "temperature" "temperature" Real(NotNegative), "0.8", "0 takes the best token; 1 is off";
    DynatempRange ["--dynatemp-range"] "dynatemp_range" "" Real(Any), "0", "how far the entropy moves the temperature";
    DynatempExponent ["--dynatemp-exp"] "dynatemp_exponent" "" Real(Any), "1", "the power of that entropy";
    TopK ["--top-k"] "top_k" "top_k" Whole(Limit), "40", "keep the best N; 0 is off";
    TopP ["--top-p"] "top_p" "top_p" Real(Probability), "0.95", "keep the best up to this mass; 1 is off";
    MinP ["--min-p"] "min_p" "min_p" Real(Probability), "0.05", "least share of the best probability; 0 is off";
    Typical ["--typical", "--typical-p"] "typical_p" "typical_p" Real(Probability), "1", "keep the most typical up to this mass; 1 is off";
    TopNSigma ["--top-nsigma", "--top-n-sigma"] "top_n_sigma" "" Real(Any), "-1", "keep this many deviations below the best";
    TailFree ["--tfs"] "tfs_z" "" Real(Probability), "1", "tail-free sampling; 1 is off";
    TopA ["--top-a"] "top_a" "" Real(Any), "0", "least share of the best probability squared";
    Epsilon ["--epsilon"] "" "epsilon_cutoff" Real(Probability), "0", "least probability";
    Eta ["--eta"] "" "eta_cutoff" Real(Probability), "0", "least probability, lowered by the entropy";
    XtcProbability ["--xtc-probability"] "xtc_probability" "" Real(Probability), "0", "chance of removing the top choices";
    XtcThreshold ["--xtc-threshold"] "xtc_threshold" "" Real(Probability), "0.1", "least probability of a top choice";
    MinKeep ["--min-keep"] "min_keep" "" Whole(Count), "0", "fewest candidates that a cut may leave";
    RepeatPenalty ["--repeat-penalty"] "repeat_penalty" "repetition_penalty" Real(Positive), "1", "divides the logits of recent tokens";
    FrequencyPenalty ["--frequency-penalty"] "frequency_penalty" "" Real(Any), "0", "subtracted for each recent occurrence";
    PresencePenalty ["--presence-penalty"] "presence_penalty" "" Real(Any), "0", "subtracted once from recent tokens";
    RepeatLastN ["--repeat-last-n"] "repeat_last_n" "" Whole(Window), "64", "how many tokens are recent; -1 is all";
    DryMultiplier ["--dry-multiplier"] "dry_multiplier" "" Real(Any), "0", "penalty for extending a repeat";
    DryBase ["--dry-base"] "dry_base" "" Real(Any), "1.75", "its growth with each token; ignored below 1";
    DryAllowedLength ["--dry-allowed-length"] "dry_allowed_length" "" Whole(Count), "2", "longest repeat that is free";
    DryLastN ["--dry-penalty-last-n"] "dry_penalty_last_n" "" Whole(Window), "64", "how many tokens DRY looks at; -1 is all";
    DryBreaker ["--dry-sequence-breaker"] "dry_sequence_breakers" "" Breaker, "", "ends a repeat, in place of \\n : \" *; or none";
    NoRepeatNgram ["--no-repeat-ngram"] "" "no_repeat_ngram_size" Whole(Count), "0", "never repeat N tokens in a row";
    Softcap ["--softcap"] "" "" Real(Any), "0", "squeeze the logits to within this bound";
    LogitBias ["--logit-bias", "-l"] "logit_bias" "" Bias, "", "add to a logit, as in 198+1.5 or 13-inf";
    IgnoreEos ["--ignore-eos"] "ignore_eos" "" IgnoreEos, "", "ban the token that ends the text";
    Mirostat ["--mirostat"] "mirostat" "" Whole(MirostatVersion), "0", "1 or 2 replaces the cuts and penalties";
    MirostatTau ["--mirostat-ent"] "mirostat_tau" "" Real(Any), "5", "its target surprise, in bits";
    MirostatEta ["--mirostat-lr"] "mirostat_eta" "" Real(Any), "0.1", "its learning rate";
    AdaptiveTarget ["--adaptive-target"] "adaptive_target" "" Real(Any), "-1", "probability that adaptive_p aims for";
    AdaptiveDecay ["--adaptive-decay"] "adaptive_decay" "" Real(Any), "0.9", "how slowly adaptive_p forgets";
    Samplers ["--samplers"] "samplers" "" StageNames, "", "the stages in order, as in \"top_k;temp\"";
    SamplingSeq ["--sampling-seq", "--sampler-seq"] "" "" StageLetters, "", "the same in letters, as in kt";
    Selector ["--selector"] "" "do_sample" Selector, "dist", "dist, gumbel or greedy";
    Seed ["--seed", "-s"] "seed" "" Seed, "", "the same seed gives the same tokens";
}

impl Key {
    /// The usual spelling of its flag.
    pub fn flag(self) -> &'static str {
        TABLE.get(self as usize).and_then(|setting| setting.flags.first()).unwrap_or(&"")
    }
}

/// Displays a line for each sampling flag, with its default, for a front end's `--help`.
#[derive(Clone, Copy, Debug)]
pub struct Help;

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FLAGS_WIDTH: usize = 33;
        for Setting { flags, kind, default, help, .. } in TABLE {
            let mut room = FLAGS_WIDTH;
            for (nth, flag) in flags.iter().enumerate() {
                write!(f, "{}{flag}", if nth == 0 { "  " } else { ", " })?;
                room = room.saturating_sub(flag.len() + 2);
            }
            let value = match kind {
                Kind::Real(_) => "X",
                Kind::Whole(_) | Kind::Seed => "N",
                Kind::Bias => "ID+X",
                Kind::IgnoreEos => "",
                Kind::Breaker | Kind::StageNames | Kind::StageLetters | Kind::Selector => "S",
            };
            write!(f, " {value:room$}{help}")?;
            if default.is_empty() { writeln!(f) } else { writeln!(f, " [{default}]") }?;
        }
        Ok(())
    }
}
