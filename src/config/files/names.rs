//! What each key of a file means, and what a misspelt one may have meant.

use super::{ConfigError, Dialect};
use crate::config::spelling::letters;
use crate::config::table::{NAMES, Setting, TABLE};

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Setting(&'static Setting),
    Stops,
    EndTokens,
    /// Beside the model's own, as in vLLM.
    MoreEndTokens,
    MaxTokens,
    SequenceBias,
    BadWords,
    SuppressedTokens,
}

/// The keys that have no sampling flag: in a request or a Modelfile, and in transformers.
const OTHER_KEYS: &[(Meaning, &[&str], &[&str])] = &[
    (Meaning::Stops, &["stop"], &["stop_strings"]),
    (Meaning::EndTokens, &[], &["eos_token_id"]),
    (Meaning::MoreEndTokens, &["stop_token_ids"], &[]),
    (
        Meaning::MaxTokens,
        &["max_tokens", "max_completion_tokens", "n_predict", "num_predict"],
        &["max_new_tokens"],
    ),
    (Meaning::SequenceBias, &[], &["sequence_bias"]),
    (Meaning::BadWords, &[], &["bad_words_ids"]),
    (Meaning::SuppressedTokens, &[], &["suppress_tokens"]),
];

/// Keys that mark a file as transformers', whatever else someone has added to it.
pub(super) const SAVED_BY_TRANSFORMERS: &[&str] = &[
    "transformers_version",
    "_from_model_config",
    "do_sample",
    "bos_token_id",
    "eos_token_id",
    "pad_token_id",
    "decoder_start_token_id",
];

/// Keys that only help to tell the dialect.
const REQUEST_SIGNS: &[&str] = &[
    "model",
    "stream",
    "n",
    "n_keep",
    "n_probs",
    "logprobs",
    "cache_prompt",
    "grammar",
    "json_schema",
    "response_format",
    "tools",
    "user",
    "input_prefix",
];
const TRANSFORMERS_SIGNS: &[&str] = &[
    "max_length",
    "min_length",
    "min_new_tokens",
    "num_beams",
    "num_beam_groups",
    "early_stopping",
    "length_penalty",
    "penalty_alpha",
    "num_return_sequences",
    "use_cache",
    "cache_implementation",
    "begin_suppress_tokens",
    "forced_bos_token_id",
    "forced_eos_token_id",
];

/// Real keys that look like misspellings.
const LOOKALIKES: &[&str] = &["speed", "step", "top_n", "text", "beta", "meta", "samples"];

fn keys(dialect: Dialect) -> impl Iterator<Item = (&'static str, Meaning)> {
    let is_transformers = dialect == Dialect::Transformers;
    let settings = TABLE.iter().zip(NAMES).map(move |(setting, names)| {
        let name = if is_transformers { names.transformers } else { names.request };
        (name, Meaning::Setting(setting))
    });
    let others = OTHER_KEYS.iter().flat_map(move |&(meaning, request, transformers)| {
        let names = if is_transformers { transformers } else { request };
        names.iter().map(move |&name| (name, meaning))
    });
    settings.filter(|(name, _)| !name.is_empty()).chain(others)
}

pub(super) fn meaning(dialect: Dialect, key: &str) -> Option<Meaning> {
    keys(dialect).find(|&(name, _)| name == key).map(|(_, meaning)| meaning)
}

pub(super) fn knows(dialect: Dialect, key: &str) -> bool {
    let signs = if dialect == Dialect::Transformers { TRANSFORMERS_SIGNS } else { REQUEST_SIGNS };
    signs.contains(&key) || meaning(dialect, key).is_some()
}

/// The dialect's name for a setting, if it has one.
pub(super) fn name(dialect: Dialect, setting: &Setting) -> Option<&'static str> {
    if dialect == Dialect::Flags {
        return Some(setting.key.flag());
    }
    let is_it = |meaning| matches!(meaning, Meaning::Setting(it) if it.key == setting.key);
    keys(dialect).find(|&(_, meaning)| is_it(meaning)).map(|(name, _)| name)
}

/// Refuses a key that `dialect` lacks, if it is nearly one that it has, in any dialect's spelling.
pub(super) fn refuse_near_miss(dialect: Dialect, typed: &str) -> Result<(), ConfigError> {
    let len = letters(typed).take(LONGEST_NAME).count();
    let is_other = LOOKALIKES.contains(&typed.trim_start_matches('-'))
        || typed.ends_with("_token_id")
        || !(3..LONGEST_NAME).contains(&len);
    if is_other {
        return Ok(());
    }
    // llama.cpp has dozens of short flags, each a letter away from some name.
    let is_short_flag = dialect == Dialect::Flags && !typed.starts_with("--");
    let most_edits = if is_short_flag { 0 } else { 1 + usize::from(len >= 10) };
    let typed_letters: heapless::Vec<u8, LONGEST_NAME> = letters(typed).collect();
    let meant = spellings(dialect).filter_map(|(spelling, meant)| {
        let spelling: heapless::Vec<u8, LONGEST_NAME> =
            letters(spelling).take(LONGEST_NAME).collect();
        let edits = (0..=most_edits).find(|&edits| is_within(edits, &typed_letters, &spelling))?;
        Some((edits, meant))
    });
    match meant.min_by_key(|&(edits, _)| edits) {
        Some((_, meant)) => Err(misspelt(dialect, typed, meant)),
        None => Ok(()),
    }
}

pub(super) fn misspelt(dialect: Dialect, typed: &str, meant: &str) -> ConfigError {
    let engine = dialect.engine();
    ConfigError::of(typed, format_args!("is unknown to {engine}; write {meant}, or remove it"))
}

const LONGEST_NAME: usize = 32;

/// Every spelling of what `dialect` has a name for, with that name.
fn spellings(dialect: Dialect) -> impl Iterator<Item = (&'static str, &'static str)> {
    let settings = TABLE.iter().zip(NAMES).flat_map(move |(setting, names)| {
        let meant = match dialect {
            Dialect::Flags => setting.key.flag(),
            Dialect::Transformers => names.transformers,
            Dialect::Request | Dialect::Ollama => names.request,
        };
        let all = setting.flags.iter().copied().chain([names.request, names.transformers]);
        all.map(move |spelling| (spelling, meant))
    });
    let others = keys(dialect).filter(move |(_, meaning)| {
        dialect != Dialect::Flags && !matches!(meaning, Meaning::Setting(_) | Meaning::MaxTokens)
    });
    settings.filter(|(_, meant)| !meant.is_empty()).chain(others.map(|(name, _)| (name, name)))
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
