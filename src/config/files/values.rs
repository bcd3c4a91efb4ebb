//! The value of a key whose meaning is known.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

use super::json::Value;
use super::names::Meaning;
use super::token_set::TokenSet;
use super::{Config, ConfigError, lists};
use crate::List;
use crate::config::error::{Problem, Typed};
use crate::config::kind::Kind;
use crate::config::settings::{Selector, parse_whole};
use crate::config::table::Key;
use crate::config::{decimal, order};

impl Config {
    pub(super) fn read_value(
        &mut self,
        meaning: Meaning,
        key: &str,
        value: Value<'_>,
    ) -> Result<(), ConfigError> {
        self.top.has_anything = true;
        match meaning {
            Meaning::Setting(which) => self.set_entry(which, key, value)?,
            Meaning::Ramp if value.is_empty() => {
                self.settings.set_bits(Key::RAMP_FACTOR, 1_f32.to_bits());
            }
            Meaning::Ramp => {
                let Some(&[start, factor]) = value.list().as_deref() else {
                    return Err(lists::wrong(
                        key,
                        value,
                        "a start and a factor, such as [15, 1.6]",
                    ));
                };
                self.set_entry(Key::RAMP_START, key, start)?;
                self.set_entry(Key::RAMP_FACTOR, key, factor)?;
            }
            Meaning::SequenceBias | Meaning::BadWords | Meaning::SuppressedTokens => {
                self.set_sequences(meaning, key, value)?;
            }
            Meaning::Tokens(list) => {
                self.set_list(list, key, [lists::tokens(key, value)?].into(), Vec::new())
            }
            Meaning::Positions => {
                self.set_list(List::ForcedPrefix, key, lists::positions(key, value)?, Vec::new())
            }
            Meaning::Texts(list) => {
                let mut texts = lists::texts(key, value)?;
                if list == List::BannedPhrases && mem::replace(&mut self.top.has_phrases, true) {
                    texts.extend_from_slice(self.texts(list));
                }
                self.set_list(list, key, Vec::new(), texts);
            }
            Meaning::Stops => self.add_stops(lists::texts(key, value)?),
            Meaning::EndTokens => {
                (self.end_tokens, self.replaces_end_tokens) = (lists::tokens(key, value)?, true);
            }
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
            Meaning::Constraint(form) => self.read_constraint(form, key, value),
        }
        Ok(())
    }

    /// Single tokens join the bias list, where each costs less and later layers can override it.
    fn set_sequences(
        &mut self,
        meaning: Meaning,
        key: &str,
        value: Value<'_>,
    ) -> Result<(), ConfigError> {
        let (list, entries) = match meaning {
            Meaning::SequenceBias => (Some(List::SequenceBias), lists::sequence_bias(key, value)?),
            Meaning::BadWords => {
                (Some(List::BannedSequences), lists::bad_words(key, value, &self.end_tokens)?)
            }
            _ => (None, lists::suppressed(key, value)?),
        };
        // As in transformers, a call's list stands in place of the model's.
        self.clear_bias(meaning);
        let (mut singles, mut longer) = (Vec::new(), Vec::new());
        for (mut tokens, amount) in entries {
            if let [token] = *tokens {
                singles.push((token, amount));
            } else {
                tokens.extend((meaning == Meaning::SequenceBias).then_some(amount.to_bits()));
                longer.push(tokens);
            }
        }
        // Of a token that repeats, transformers keeps the last.
        let mut seen = TokenSet::default();
        singles.reverse();
        singles.retain(|&(token, _)| seen.insert(token));
        singles.reverse();
        self.add_bias(meaning, &singles);
        if let Some(list) = list {
            self.set_list(list, key, longer, Vec::new());
        }
        Ok(())
    }

    fn add_stops(&mut self, stops: Vec<String>) {
        if !mem::replace(&mut self.top.has_stops, true) {
            self.stops.clear();
        }
        self.stops.extend(stops);
    }

    /// A length, in place of any earlier one. Engines write "no limit" as a negative or an infinite number.
    fn limit(&mut self, key: &str, value: Value<'_>) -> Option<u32> {
        [Key::MAX_NEW_TOKENS, Key::MAX_LENGTH]
            .into_iter()
            .for_each(|it| self.settings.set_bits(it, 0));
        let word = plain(value);
        let count = parse_whole(word.trim_ascii());
        if count.is_none() && decimal::parse(&word).is_none_or(f32::is_finite) {
            self.leave_out(key, &format!("'{}' is no number of tokens", Typed(&word)));
        }
        count?.try_into().ok()
    }

    fn set_entry(&mut self, which: Key, key: &str, value: Value<'_>) -> Result<(), ConfigError> {
        let Some(setting) = which.setting() else { return Ok(()) };
        let switch = || value.switch().ok_or_else(|| lists::wrong(key, value, "true or false"));
        let refuse = |problem: Problem<'_>| ConfigError::from(problem.of(key));
        match setting.kind {
            Kind::Bias => {
                let lists::Bias { by_id, by_text } = lists::logit_bias(key, value)?;
                self.add_bias(Meaning::Setting(which), &by_id);
                self.add_text_bias(by_text);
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
        // transformers has one minimum, however it is written.
        if which == Key::MIN_NEW_TOKENS {
            self.settings.set_bits(Key::MIN_LENGTH, 0);
        }
        self.note_given(which, key);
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
