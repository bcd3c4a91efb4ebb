//! Which of a layer's keys count, in JSON or a Modelfile.

use alloc::format;
use alloc::vec::Vec;

use super::constraint::Form;
use super::json::{Entry, Value};
use super::names::{self, Meaning};
use super::{Config, ConfigError, Dialect, ollama};
use crate::List;
use crate::config::settings::Selector;
use crate::config::table::Key;

/// More than any engine has, and few enough that looking for misspellings is quick.
const MAX_KEYS: usize = 4096;

const MIN_LENGTH: Meaning = Meaning::Setting(Key::MIN_LENGTH);
const MIN_NEW_TOKENS: Meaning = Meaning::Setting(Key::MIN_NEW_TOKENS);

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
            Some(meaning @ Meaning::Texts(List::BannedPhrases)) => {
                self.read_value(meaning, key, value)
            }
            Some(meaning) if layer.key_for(meaning) != Some(key) => Ok(()),
            Some(MIN_LENGTH) if layer.key_for(MIN_NEW_TOKENS).is_some() => Ok(()),
            Some(Meaning::MaxLength) if layer.key_for(Meaning::MaxTokens).is_some() => Ok(()),
            Some(MIN_LENGTH) if self.settings.bits(Key::MIN_NEW_TOKENS) > 0 => {
                self.leave_out(key, "min_new_tokens wins, and an earlier layer has it; write that");
                Ok(())
            }
            Some(Meaning::MaxLength) if self.max_tokens.is_some() => {
                self.leave_out(key, "max_new_tokens wins, and an earlier layer has it; write that");
                Ok(())
            }
            // Outside Ollama, so common a word may mean anything.
            Some(Meaning::Constraint(Form::Format))
                if layer.dialect != Dialect::Ollama && !ollama::is_format(value) =>
            {
                Ok(())
            }
            Some(meaning) => self.read_value(meaning, key, value),
        }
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
