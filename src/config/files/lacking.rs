//! Other engines' ways of choosing a token that have no stage here.

use alloc::format;

use super::json::Value;
use super::{Config, ConfigError};
use crate::config::decimal;
use crate::config::error::Typed;

const BEAMS: &str = "beam search, which has no stage; remove it to sample a token at a time";
const OTHER: &str = "a method that has no stage; remove it to do without";
const BAN_AT_TIMES: &str =
    "a ban on some steps only, which has no stage; remove it, and ban the tokens in those calls";
const FORCE: &str =
    "forced tokens, which have no stage; remove it, and accept those tokens yourself";
const ALLOW: &str = "a mask, which settings cannot hold; remove it, and give one in each call";

/// A key, the number that turns it off if there is one, and what it asks for.
const METHODS: &[(&str, Option<f32>, &str)] = &[
    ("num_beams", Some(1.0), BEAMS),
    ("num_beam_groups", Some(1.0), BEAMS),
    ("use_beam_search", None, BEAMS),
    ("beam_width", Some(1.0), BEAMS),
    ("force_words_ids", None, BEAMS),
    ("constraints", None, BEAMS),
    ("penalty_alpha", Some(0.0), "contrastive search, which has no stage; remove it to do without"),
    ("dola_layers", None, OTHER),
    ("guidance_scale", Some(1.0), OTHER),
    ("cfg_scale", Some(1.0), OTHER),
    ("watermarking_config", None, OTHER),
    ("encoder_repetition_penalty", Some(1.0), OTHER),
    ("encoder_no_repeat_ngram_size", Some(0.0), OTHER),
    ("exponential_decay_length_penalty", None, OTHER),
    ("token_healing", None, OTHER),
    ("smoothing_factor", Some(0.0), OTHER),
    ("skew", Some(0.0), OTHER),
    ("bad_words", None, OTHER),
    ("banned_strings", None, OTHER),
    ("min_length", Some(0.0), BAN_AT_TIMES),
    ("min_new_tokens", Some(0.0), BAN_AT_TIMES),
    ("min_tokens", Some(0.0), BAN_AT_TIMES),
    ("begin_suppress_tokens", None, BAN_AT_TIMES),
    ("forced_bos_token_id", None, FORCE),
    ("forced_eos_token_id", None, FORCE),
    ("forced_decoder_ids", None, FORCE),
    ("allowed_token_ids", None, ALLOW),
];

/// These constrain the text, and run beside a chain.
const GRAMMARS: &[&str] =
    &["grammar", "grammar_file", "json_schema", "json_schema_file", "response_format"];

impl Config {
    /// Refuses or warns of a key that is turned on. Returns whether it is one of this file's.
    /// `name` is the key as a request would spell it.
    pub(super) fn read_lacking(
        &mut self,
        name: &str,
        typed: &str,
        value: Value<'_>,
    ) -> Result<bool, ConfigError> {
        if let Some(&(_, off, what)) = METHODS.iter().find(|method| method.0 == name) {
            let is_off = is_empty(value) || off.is_some() && decimal::parse(&value.word()) == off;
            let refusal = || ConfigError::of(typed, format_args!("asks for {what}"));
            return is_off.then_some(true).ok_or_else(refusal);
        }
        if !GRAMMARS.contains(&name) {
            return Ok(false);
        }
        let is_plain_text = |entry: &super::json::Entry<'_>| entry.value.0 == r#""text""#;
        if !is_empty(value) && !value.object().is_some_and(|it| it.iter().all(is_plain_text)) {
            self.warn(format!("{} is left out: a grammar is no part of a chain", Typed(typed)));
        }
        Ok(true)
    }
}

pub(super) fn is_empty(value: Value<'_>) -> bool {
    matches!(value.0, "null" | "false" | r#""""#)
        || value.list().is_some_and(|items| items.is_empty())
        || value.object().is_some_and(|entries| entries.is_empty())
}
