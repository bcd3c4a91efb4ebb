//! Other engines' ways of choosing a token that have no stage here.

use super::ConfigError;
use super::json::Value;
use super::unknown::is_among;

const BEAMS: &str = "beam search, which has no stage; remove it to sample a token at a time";
const OTHER: &str = "a method that has no stage; remove it to do without";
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
    ("watermarking_config", None, OTHER),
    ("token_healing", None, OTHER),
    ("skew", Some(0.0), OTHER),
    ("allowed_token_ids", None, ALLOW),
];

/// Refuses a method that is turned on. Returns whether the key or flag is one of this file's.
pub(super) fn check(key: &str, value: Value<'_>) -> Result<bool, ConfigError> {
    let Some(&(_, off, what)) = METHODS.iter().find(|method| is_among(method.0, key)) else {
        return Ok(false);
    };
    let is_off = value.is_empty() || off.is_some() && value.number() == off;
    is_off.then_some(true).ok_or_else(|| ConfigError::of(key, format_args!("asks for {what}")))
}
