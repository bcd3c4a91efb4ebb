//! Keys that the file's engine does not have: another engine's, misspelt, or nothing to do with us.

use alloc::format;
use alloc::vec::Vec;

use super::entries::Layer;
use super::json::Value;
use super::names::{self, Meaning};
use super::warnings::stages;
use super::{Config, ConfigError, Dialect, lacking, unused};
use crate::config::decimal;
use crate::config::kind::Kind;
use crate::config::spelling::letters;
use crate::config::table::Key;

/// Keys under which other programs keep their settings.
const WRAPPERS: &str = "options extra_body parameters params sampling_params generation_config \
                        generation_settings";

/// One of our keys, and then what KoboldCpp, text-generation-webui, TabbyAPI, MLX, the hosted
/// services or `createSampler` call it.
const ALIASES: &[(&str, &str)] = &[
    ("repeat_penalty", "rep_pen rep_penalty"),
    (
        "repeat_last_n",
        "rep_pen_range repetition_penalty_range repetition_range penalty_range repetition_context_size",
    ),
    ("dry_penalty_last_n", "dry_range dry_penalty_range"),
    ("guidance_scale", "cfg_scale"),
    ("bad_words", "banned_tokens"),
    ("reasoning_budget_start_tag", "reasoning_start"),
    ("reasoning_budget_end_tags", "reasoning_ends"),
    ("reasoning_budget_message", "reasoning_message"),
    ("top_n_sigma", "nsigma"),
    ("tfs_z", "tail_free_sampling"),
    ("mirostat", "mirostat_mode"),
    ("samplers", "sampler_order sampler_priority"),
    ("seed", "sampler_seed random_seed"),
    ("ignore_eos", "ban_eos_token use_default_badwordsids"),
    ("logit_bias", "custom_token_bans"),
    (
        "stop",
        "stop_sequence stop_sequences stopping_strings custom_stopping_strings antiprompt reverse_prompt",
    ),
    ("max_tokens", "max_output_tokens max_gen_len max_tokens_to_sample max_len"),
];

/// A key with one of these words in it is likely to choose tokens in some engine.
const TELLING_WORDS: &str = "penalty pen repeat repetition temp temperature dynatemp sampler samplers \
    mirostat dry xtc cutoff bias ban bans banned suppress stop seed guided structured grammar regex \
    processor processors eos stopping guidance cfg smoothing budget watermark bantokens softcap greedy";

/// Real keys that look like misspellings, or have a telling word but need no warning of their own.
const LOOKALIKES: &str = "speed step top_n text beta meta samples dry_run length_penalty \
                          diversity_penalty grammar_lazy temperature_last";

const LONGEST_NAME: usize = 32;

impl Config {
    pub(super) fn read_unknown(
        &mut self,
        key: &str,
        value: Value<'_>,
        layer: Layer<'_>,
    ) -> Result<(), ConfigError> {
        let dialect = layer.dialect;
        if value.is_null() {
            return Ok(());
        }
        if lacking::check(key, value)? {
            self.top.has_anything = true;
            return Ok(());
        }
        if let Some(reason) = unused::reason(dialect, key, value) {
            self.leave_out(key, reason);
            return Ok(());
        }
        if names::knows(dialect, key) || is_among(LOOKALIKES, key) {
            return Ok(());
        }
        let mut inner = value.object().into_iter().flatten();
        if is_among(WRAPPERS, key) && inner.any(|it| may_be_setting(dialect, &it.key, it.value)) {
            self.leave_out(key, "only settings at the top level are read");
            return Ok(());
        }
        let exact = foreign_meaning(key);
        let Some(meaning) = exact.or_else(|| nearest(dialect, key)) else {
            if !value.is_nothing() && has_telling_word(key) {
                self.leave_out(key, "it is unknown, though it looks like a setting");
            }
            return Ok(());
        };
        self.top.has_anything = true;
        if let Some(winner) = exact.and_then(|meaning| layer.key_for(meaning)) {
            self.give_way(key, value, winner, layer);
            return Ok(());
        }
        let is_off = exact.is_some() && is_off(meaning, value);
        // A server skips a key that it does not know, but llama.cpp stops at such a flag.
        let may_be_idle = exact.is_some() && (is_off || dialect != Dialect::Flags);
        let is_idle = may_be_idle && !self.would_change(meaning, value).unwrap_or(!is_off);
        let engine = dialect.engine();
        match names::name(dialect, meaning, &|_| true) {
            _ if is_off && is_idle => {}
            None => self.leave_out(key, &format!("{engine} ignores it")),
            Some(name)
                if is_off
                    || is_idle
                    || matches!(exact, Some(Meaning::MaxTokens | Meaning::Stops)) =>
            {
                self.leave_out(key, &format!("{engine} ignores it; write {name}"));
            }
            Some(name) => {
                let fault = format_args!("is unknown to {engine}; write {name}, or remove it");
                return Err(ConfigError::of(key, fault));
            }
        }
        Ok(())
    }

    /// Whether the chain would be another with this value, if it is a number that its setting takes.
    fn would_change(&self, meaning: Meaning, value: Value<'_>) -> Option<bool> {
        let setting =
            meaning.setting().filter(|it| matches!(it.kind, Kind::Real(_) | Kind::Whole(_)))?;
        let mut changed = self.settings.clone();
        changed.set(setting, &value.word()).ok()?;
        Some(stages(&changed) != stages(&self.settings))
    }
}

/// Whether it is one of these names, whatever its case, digits and punctuation.
pub(super) fn is_among(names: &str, key: &str) -> bool {
    names.split(' ').any(|name| letters(name).eq(letters(key)))
}

/// Whether a key that stands where nothing is read may be meant to choose tokens.
pub(super) fn may_be_setting(dialect: Dialect, key: &str, value: Value<'_>) -> bool {
    let is_telling = has_telling_word(key) && !is_among(LOOKALIKES, key);
    foreign_meaning(key).is_some() && !value.is_null()
        || is_telling && !value.is_nothing()
        || unused::reason(dialect, key, value).is_some()
        || lacking::check(key, value).is_err()
}

/// What a key or flag means to some other engine.
fn foreign_meaning(key: &str) -> Option<Meaning> {
    let alias = || ALIASES.iter().find(|(_, aliases)| is_among(aliases, key));
    let dashless = |flag: &str| flag.split('-').collect::<Vec<_>>().join("_");
    let as_key = key.strip_prefix("--").map_or(key.into(), dashless);
    names::any_meaning(&as_key).or_else(|| names::any_meaning(alias()?.0))
}

fn has_telling_word(key: &str) -> bool {
    key.split(['_', '-']).any(|word| is_among(TELLING_WORDS, word))
}

/// Whether another engine's key asks for nothing but llama.cpp's default.
fn is_off(meaning: Meaning, value: Value<'_>) -> bool {
    match (meaning.setting(), value.number()) {
        (Some(setting), _) if setting.kind == Kind::Selector => value.switch() == Some(true),
        (Some(setting), _) if setting.kind == Kind::IgnoreEos => value.is_nothing(),
        (Some(setting), given) if setting.key == Key::SEED && given == Some(-1.0) => true,
        (Some(setting), Some(given)) => Some(given) == decimal::parse(setting.default),
        _ => value.is_empty(),
    }
}

/// What a key nearly spells, in any dialect.
fn nearest(dialect: Dialect, typed: &str) -> Option<Meaning> {
    let bare = |name| Vec::from_iter(letters(name).take(LONGEST_NAME));
    let typed_letters = bare(typed);
    let most_edits = match typed_letters.len() {
        ..3 | LONGEST_NAME.. => return None,
        _ if typed.ends_with("_token_id") => return None,
        // llama.cpp has dozens of short flags, each a letter away from some name.
        _ if dialect == Dialect::Flags && !typed.starts_with("--") => 0,
        ..10 => 1,
        _ => 2,
    };
    let dialects = [dialect, Dialect::Flags, Dialect::Request, Dialect::Transformers];
    // Words that are a letter away from these are more often real keys than slips.
    let keys = dialects.into_iter().flat_map(names::keys);
    let near = keys.filter(|key| !matches!(key.0, "format" | "--predict")).filter_map(
        |(name, meaning)| {
            let name = bare(name);
            Some((
                (0..=most_edits).find(|&edits| is_within(edits, &typed_letters, &name))?,
                meaning,
            ))
        },
    );
    near.min_by_key(|&(edits, _)| edits).map(|(_, meaning)| meaning)
}

/// Whether so many letters added, dropped, changed or swapped turn one name into the other.
fn is_within(edits: usize, one: &[u8], other: &[u8]) -> bool {
    match (one, other) {
        _ if one.len().abs_diff(other.len()) > edits => false,
        ([], _) | (_, []) => true,
        ([a, one @ ..], [b, other @ ..]) if a == b => is_within(edits, one, other),
        _ if edits == 0 => false,
        ([a, b, one @ ..], [c, d, other @ ..])
            if (a, b) == (d, c) && is_within(edits - 1, one, other) =>
        {
            true
        }
        ([_, one_rest @ ..], [_, other_rest @ ..]) => {
            let shorter = [(one_rest, other), (one, other_rest), (one_rest, other_rest)];
            shorter.into_iter().any(|(one, other)| is_within(edits - 1, one, other))
        }
    }
}
