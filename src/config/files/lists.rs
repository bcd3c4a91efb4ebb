//! Values that are lists: of texts, tokens and biases.

use alloc::string::String;
use alloc::vec::Vec;

use super::ConfigError;
use super::json::Value;
use super::token_set::TokenSet;
use crate::MAX_VOCABULARY;
use crate::config::decimal;
use crate::config::error::Problem;
use crate::config::settings::parse_whole;
use crate::heapsort::heapsort;

const TOKEN: &str = "a token id from 0 to 2^24 - 1";

pub(super) fn wrong(key: &str, value: Value<'_>, expected: &'static str) -> ConfigError {
    Problem::Unexpected { value: value.0, expected }.of(key).into()
}

/// A string or a list of them, less the empty ones.
pub(super) fn texts(key: &str, value: Value<'_>) -> Result<Vec<String>, ConfigError> {
    let text = |item: Value<'_>| item.text().ok_or_else(|| wrong(key, item, "a list of strings"));
    let texts = value.one_or_more().into_iter().map(text);
    texts.filter(|text| !text.as_ref().is_ok_and(String::is_empty)).collect()
}

/// An id or a list of them.
pub(super) fn tokens(key: &str, value: Value<'_>) -> Result<Vec<u32>, ConfigError> {
    value.one_or_more().into_iter().map(|item| token(key, &item.word())).collect()
}

fn token(key: &str, word: &str) -> Result<u32, ConfigError> {
    let id = parse_whole(word.trim_ascii()).and_then(|id| u32::try_from(id).ok());
    id.filter(|&id| (id as usize) < MAX_VOCABULARY).ok_or_else(|| wrong(key, Value(word), TOKEN))
}

fn amount(key: &str, value: Value<'_>) -> Result<f32, ConfigError> {
    let ban = (value.switch() == Some(false)).then_some(f32::NEG_INFINITY);
    let amount = ban.or_else(|| decimal::parse(value.word().trim_ascii()));
    amount.ok_or_else(|| wrong(key, value, "a number, or false for a ban"))
}

#[derive(Default)]
pub(super) struct Bias {
    pub by_id: Vec<(u32, f32)>,
    pub by_text: Vec<(String, f32)>,
}

/// `{"198": 1.5}` or `[[198, 1.5]]`, where a text may stand for the id.
pub(super) fn logit_bias(key: &str, value: Value<'_>) -> Result<Bias, ConfigError> {
    let mut bias = Bias::default();
    for (target, given) in pairs(key, value, r#"{"198": 1.5} or [[198, 1.5]]"#)? {
        let amount = amount(key, given)?;
        match target {
            // An object's keys can only be strings, but in a pair a string is always a text.
            Target::Text(id) if value.is_object() && parse_whole(id.trim_ascii()).is_some() => {
                bias.by_id.push((token(key, &id)?, amount));
            }
            Target::Text(text) => bias.by_text.push((text, amount)),
            Target::Other(id) => bias.by_id.push((token(key, id.0)?, amount)),
        }
    }
    // An object's keys have no order, and programs that save one again may change it. Of a key that
    // repeats, the last counts.
    if value.is_object() {
        let mut sorted = Vec::from_iter(bias.by_id.iter().copied().enumerate());
        heapsort(&mut sorted, |(place, (a, _)), (later, (b, _))| (a, later) < (b, place));
        sorted.dedup_by_key(|(_, (token, _))| *token);
        bias.by_id = sorted.into_iter().map(|(_, entry)| entry).collect();
    }
    Ok(bias)
}

/// Tokens in a row, and what to add to the last of them.
type Sequence = (Vec<u32>, f32);

/// `[[[198], 1.5]]`, or `{"(198,)": 1.5}` as older releases of transformers saved it.
pub(super) fn sequence_bias(key: &str, value: Value<'_>) -> Result<Vec<Sequence>, ConfigError> {
    let entry = |(target, value)| {
        let ids = match target {
            Target::Other(list) => tokens(key, list),
            Target::Text(tuple) => {
                let ids = tuple.split(['(', ')', '[', ']', ',', ' ']).filter(|id| !id.is_empty());
                ids.map(|id| token(key, id)).collect()
            }
        };
        sequence(key, ids?, amount(key, value)?)
    };
    pairs(key, value, "[[[198], 1.5]]")?.into_iter().map(entry).collect()
}

/// `[[198], [13, 7]]`. As in transformers, an end token alone cannot be banned this way.
pub(super) fn bad_words(
    key: &str,
    value: Value<'_>,
    end_tokens: &[u32],
) -> Result<Vec<Sequence>, ConfigError> {
    let words = value.list().ok_or_else(|| wrong(key, value, "a list such as [[198], [13, 7]]"))?;
    let words = words.into_iter().map(|word| sequence(key, tokens(key, word)?, f32::NEG_INFINITY));
    let (mut banned, end_tokens) =
        (words.collect::<Result<Vec<_>, _>>()?, TokenSet::new(end_tokens));
    banned.retain(|(word, _)| !matches!(**word, [token] if end_tokens.contains(token)));
    Ok(banned)
}

pub(super) fn suppressed(key: &str, value: Value<'_>) -> Result<Vec<Sequence>, ConfigError> {
    Ok(tokens(key, value)?.into_iter().map(|token| ([token].into(), f32::NEG_INFINITY)).collect())
}

fn sequence(key: &str, tokens: Vec<u32>, amount: f32) -> Result<Sequence, ConfigError> {
    match tokens.is_empty() {
        true => Err(ConfigError::of(key, "has an empty sequence; remove it")),
        false => Ok((tokens, amount)),
    }
}

/// `[[1, null], [2, 50359]]`, where null leaves the position to the model.
pub(super) fn positions(key: &str, value: Value<'_>) -> Result<Vec<Vec<u32>>, ConfigError> {
    let mut forced = Vec::new();
    for pair in value.one_or_more() {
        match pair.list().as_deref() {
            Some([_, token]) if token.is_null() => {}
            Some([_, _]) => forced.push(tokens(key, pair)?),
            _ => {
                return Err(wrong(
                    key,
                    pair,
                    "pairs of a position and a token, such as [[2, 50359]]",
                ));
            }
        }
    }
    Ok(forced)
}

enum Target<'a> {
    Text(String),
    Other(Value<'a>),
}

/// An object's entries, or a list's pairs.
fn pairs<'a>(
    key: &str,
    value: Value<'a>,
    example: &'static str,
) -> Result<Vec<(Target<'a>, Value<'a>)>, ConfigError> {
    if let Some(entries) = value.object() {
        let given = entries.into_iter().filter(|entry| !entry.value.is_null());
        return Ok(given.map(|entry| (Target::Text(entry.key), entry.value)).collect());
    }
    let pair = |item: Value<'a>| match item.list().as_deref() {
        Some(&[target, value]) => {
            Ok((target.text().map_or(Target::Other(target), Target::Text), value))
        }
        _ => Err(wrong(key, item, example)),
    };
    value.list().ok_or_else(|| wrong(key, value, example))?.into_iter().map(pair).collect()
}
