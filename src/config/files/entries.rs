//! Keys and values, from JSON or a Modelfile.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

use super::json::{Entry, Value};
use super::names::{self, Meaning};
use super::token_set::TokenSet;
use super::{Config, ConfigError, Dialect, lists};
use crate::config::error::{Problem, Typed};
use crate::config::kind::Kind;
use crate::config::settings::{Selector, parse_whole};
use crate::config::table::{Key, Setting};
use crate::config::{decimal, order};

/// More than any engine has, and few enough that looking for misspellings is quick.
const MAX_KEYS: usize = 4096;

/// How to read a layer's keys.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub dialect: Dialect,
    /// Whether a request's keys and transformers' both count.
    pub is_mixed: bool,
    /// Whether it gives a key.
    pub has: &'a dyn Fn(&str) -> bool,
}

impl Layer<'_> {
    /// The answer of its own dialect, or else of the other one that counts.
    fn ask<T>(self, question: impl Fn(Dialect) -> Option<T>) -> Option<T> {
        let is_transformers = self.dialect == Dialect::Transformers;
        let other = if is_transformers { Dialect::Request } else { Dialect::Transformers };
        [self.dialect, other].into_iter().take(1 + usize::from(self.is_mixed)).find_map(question)
    }

    /// The key that counts, of those that it gives for `meaning`.
    fn key_for(self, meaning: Meaning) -> Option<&'static str> {
        self.ask(|dialect| names::name(dialect, meaning, self.has))
    }
}

impl Config {
    pub(super) fn read_entries(
        &mut self,
        entries: Vec<Entry<'_>>,
        dialect: Dialect,
        is_mixed: bool,
    ) {
        self.start(dialect);
        let has = |name: &str| entries.iter().any(|it| it.key == name && !it.value.is_null());
        let layer = Layer { dialect, is_mixed, has: &has };
        // A ban depends on the end tokens, so it comes last.
        for is_ban in [false, true] {
            for entry in entries.iter().filter(|entry| (entry.key == "bad_words_ids") == is_ban) {
                let outcome = self.read_entry(&entry.key, entry.value, layer);
                self.defer(outcome);
            }
        }
        let is_frozen = self.settings.real(Key::TEMPERATURE) == 0.0 && has("temperature");
        if dialect == Dialect::Transformers && is_frozen {
            let fault = "must be above 0 for transformers to sample; or set do_sample to false";
            self.defer_while(Selector::Dist, ConfigError::of("temperature", fault));
        }
    }

    pub(super) fn read_entry(
        &mut self,
        key: &str,
        value: Value<'_>,
        layer: Layer<'_>,
    ) -> Result<(), ConfigError> {
        self.forgive(key);
        if value.is_null() {
            return Ok(());
        }
        match layer.ask(|dialect| names::meaning(dialect, key)) {
            // Contrastive search counts only when transformers does not sample.
            None if key == "penalty_alpha" && layer.dialect == Dialect::Transformers => {
                if let Err(fault) = self.read_unknown(key, value, layer) {
                    self.defer_while(Selector::Unsampled, fault);
                }
                Ok(())
            }
            None => self.read_unknown(key, value, layer),
            Some(meaning) if layer.key_for(meaning) != Some(key) => Ok(()),
            Some(Meaning::MaxLength) if layer.key_for(Meaning::MaxTokens).is_some() => Ok(()),
            Some(meaning) => self.read_value(meaning, key, value),
        }
    }

    pub(super) fn read_value(
        &mut self,
        meaning: Meaning,
        key: &str,
        value: Value<'_>,
    ) -> Result<(), ConfigError> {
        self.top.has_anything = true;
        match meaning {
            Meaning::Setting(which) => {
                which.setting().map_or(Ok(()), |setting| self.set_entry(setting, key, value))?;
            }
            Meaning::SequenceBias => self.add_bias(key, lists::sequence_bias(key, value)?),
            Meaning::BadWords => {
                self.add_bias(key, lists::bad_words(key, value, &self.end_tokens)?)
            }
            Meaning::SuppressedTokens => {
                self.add_bias(key, lists::bans(lists::tokens(key, value)?))
            }
            Meaning::Stops => self.add_stops(lists::texts(key, value)?),
            Meaning::EndTokens => self.end_tokens = lists::tokens(key, value)?,
            Meaning::MoreEndTokens => {
                let mut known = TokenSet::new(&self.end_tokens);
                let more = lists::tokens(key, value)?.into_iter();
                self.end_tokens.extend(more.filter(|&token| known.insert(token)));
            }
            Meaning::MaxTokens => {
                (self.max_tokens, self.max_length) = (self.limit(key, value), None)
            }
            Meaning::MaxLength => {
                (self.max_tokens, self.max_length) = (None, self.limit(key, value))
            }
            Meaning::Constraint(form) => self.read_constraint(form, key, value)?,
        }
        Ok(())
    }

    fn add_bias(&mut self, key: &str, bias: Vec<(u32, f32)>) {
        self.top.bias.extend(bias);
        self.note_given(Key::LOGIT_BIAS, key);
    }

    fn add_stops(&mut self, stops: Vec<String>) {
        if !mem::replace(&mut self.top.has_stops, true) {
            self.stops.clear();
        }
        self.stops.extend(stops);
    }

    /// Engines write "no limit" as a negative or an infinite number.
    fn limit(&mut self, key: &str, value: Value<'_>) -> Option<u32> {
        let word = plain(value);
        let count = parse_whole(word.trim_ascii());
        if count.is_none() && decimal::parse(&word).is_none_or(f32::is_finite) {
            self.leave_out(key, &format!("'{}' is no number of tokens", Typed(&word)));
        }
        count?.try_into().ok()
    }

    fn set_entry(
        &mut self,
        setting: &Setting,
        key: &str,
        value: Value<'_>,
    ) -> Result<(), ConfigError> {
        let switch = || value.switch().ok_or_else(|| lists::wrong(key, value, "true or false"));
        let refuse = |problem: Problem<'_>| ConfigError::from(problem.of(key));
        match setting.kind {
            Kind::Bias => {
                let lists::Bias { by_id, by_text } = lists::logit_bias(key, value)?;
                self.top.bias.extend(by_id);
                self.text_bias = by_text;
            }
            Kind::Breaker => self.breakers = lists::texts(key, value)?,
            Kind::IgnoreEos => self.settings.ignore_eos = switch()?,
            Kind::Selector if switch()? => self.settings.selector = Selector::Dist,
            Kind::Selector => self.settings.selector = Selector::Unsampled,
            Kind::StageNames => {
                // The server takes a list of names, or one string of letters.
                let names = lists::texts(key, value)?.join(";");
                let letters = value.text().and_then(|text| order::from_letters(&text).ok());
                let order = letters.map_or_else(|| order::from_names(&names), Ok);
                self.settings.order = order.map_err(refuse)?;
            }
            Kind::Whole(_) => self.settings.set(setting, &plain(value)).map_err(refuse)?,
            _ => self.settings.set(setting, &value.word()).map_err(refuse)?,
        }
        self.note_given(setting.key, key);
        Ok(())
    }
}

/// A whole number without its exponent, as 20 for `2e1`.
fn plain(value: Value<'_>) -> Cow<'_, str> {
    match decimal::parse(value.0).filter(|_| value.0.contains(['e', 'E'])) {
        Some(real) if real as i64 as f32 == real => (real as i64).to_string().into(),
        _ => value.word(),
    }
}

/// An object's entries in order. Of a key that repeats, the engines keep the last.
pub(super) fn entries(object: Value<'_>) -> Result<Vec<Entry<'_>>, ConfigError> {
    let refusal = || ConfigError::new("it is not a JSON object: put it in {...}");
    let all = object.object().ok_or_else(refusal)?;
    check_count(all.len())?;
    let mut last: Vec<Entry<'_>> = Vec::new();
    for entry in all {
        last.retain(|earlier| earlier.key != entry.key);
        last.push(entry);
    }
    Ok(last)
}

pub(super) fn check_count(keys: usize) -> Result<(), ConfigError> {
    let refusal = || ConfigError::new(format!("it has more than the limit of {MAX_KEYS} keys"));
    (keys <= MAX_KEYS).then_some(()).ok_or_else(refusal)
}
