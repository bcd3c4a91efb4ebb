//! The settings: a flag for each parameter in the stages' table, and a few of no one stage.

use core::fmt;

use super::gather::{self, key};
use super::kind::{Kind, Wholes};

#[derive(Clone, Copy)]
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
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub request: &'static str,
    pub transformers: &'static str,
}

pub(super) const TABLE: &[Setting] = &gather::settings();

/// By [`Key`], and apart from [`TABLE`] so that firmware does not link them.
#[cfg(feature = "config-files")]
pub(super) const NAMES: &[Names] = &gather::names();

/// A setting's place in [`TABLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(pub u8);

/// The settings that some engine treats in a way of its own.
#[cfg_attr(not(feature = "config-files"), expect(dead_code))]
impl Key {
    pub const TEMPERATURE: Self = key("--temp");
    pub const DYNATEMP_RANGE: Self = key("--dynatemp-range");
    pub const TOP_K: Self = key("--top-k");
    pub const TOP_P: Self = key("--top-p");
    pub const MIN_P: Self = key("--min-p");
    pub const MIN_KEEP: Self = key("--min-keep");
    pub const REPEAT_LAST_N: Self = key("--repeat-last-n");
    pub const DRY_BASE: Self = key("--dry-base");
    pub const DRY_BREAKER: Self = key("--dry-sequence-breaker");
    pub const LOGIT_BIAS: Self = key("--logit-bias");
    pub const IGNORE_EOS: Self = key("--ignore-eos");
    pub const MIROSTAT: Self = key("--mirostat");
    pub const MIN_LENGTH: Self = key("--min-length");
    pub const MIN_NEW_TOKENS: Self = key("--min-new-tokens");
    pub const SMOOTHING_FACTOR: Self = key("--smoothing-factor");
    pub const SMOOTHING_CURVE: Self = key("--smoothing-curve");
    pub const MAX_LENGTH: Self = key("--max-length");
    pub const MAX_NEW_TOKENS: Self = key("--max-new-tokens");
    pub const RAMP_START: Self = key("--length-ramp-start");
    pub const RAMP_FACTOR: Self = key("--length-ramp");
    pub const REASONING_BUDGET: Self = key("--reasoning-budget");
    pub const SEED: Self = key("--seed");

    pub fn setting(self) -> Option<&'static Setting> {
        TABLE.get(usize::from(self.0))
    }

    /// The usual spelling of its flag.
    pub fn flag(self) -> &'static str {
        self.setting().and_then(|setting| setting.flags.first()).unwrap_or(&"")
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
            let hint = match kind {
                Kind::Whole(Wholes::Window) => " -1 is all.",
                Kind::Bias => " As in 198+1.5 or 13-inf.",
                Kind::Breaker => " In place of \\n : \" *; or none.",
                _ => "",
            };
            write!(f, " {value:room$}{help}{hint}")?;
            if default.is_empty() { writeln!(f) } else { writeln!(f, " [{default}]") }?;
        }
        Ok(())
    }
}
