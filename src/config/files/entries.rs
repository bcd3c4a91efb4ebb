//! Which of a layer's keys count, in JSON or a Modelfile.

use alloc::format;
use alloc::vec::Vec;

use super::constraint::Form;
use super::json::{Entry, Value};
use super::names::{self, Meaning};
use super::unknown::is_among;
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
    pub entries: &'a [Entry<'a>],
}

impl<'a> Layer<'a> {
    /// The value that it gives a key, unless that is null.
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().rfind(|it| it.key == key && !it.value.is_null()).map(|it| it.value)
    }

    /// The answer of its own dialect, or else of the other one that counts.
    fn ask<T>(self, question: impl Fn(Dialect) -> Option<T>) -> Option<T> {
        let is_transformers = self.dialect == Dialect::Transformers;
        let other = if is_transformers { Dialect::Request } else { Dialect::Transformers };
        [self.dialect, other].into_iter().take(1 + usize::from(self.is_mixed)).find_map(question)
    }

    /// The key that counts, of those that it gives for `meaning`.
    pub fn key_for(self, meaning: Meaning) -> Option<&'static str> {
        self.ask(|dialect| names::name(dialect, meaning, &|name| self.get(name).is_some()))
    }

    fn meaning(self, key: &str) -> Option<Meaning> {
        self.ask(|dialect| names::meaning(dialect, key))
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
        let layer = Layer { dialect, is_mixed, entries: &entries };
        // A ban depends on the end tokens, and whether a foreign key matters on the other settings.
        for is_late in [false, true] {
            for Entry { key, value } in &entries {
                if layer.meaning(key).is_none_or(|it| it == Meaning::BadWords) == is_late {
                    let outcome = self.read_entry(key, *value, layer);
                    self.defer(outcome);
                }
            }
        }
        if layer.get("grammar_lazy").is_some_and(|it| !it.is_nothing())
            && self.constraint.take().is_some()
        {
            self.leave_out(
                "grammar",
                "grammar_lazy makes it wait for a trigger, which is not read",
            );
        }
        let is_frozen = self.settings.real(Key::TEMPERATURE) == 0.0;
        if dialect == Dialect::Transformers && is_frozen && layer.get("temperature").is_some() {
            let fault = "must be above 0 for transformers to sample; or set do_sample to false";
            let samples = |it: &Self| it.settings.selector == Selector::Dist;
            self.defer_while(samples, Err(ConfigError::of("temperature", fault)));
        }
    }

    pub(super) fn read_entry(
        &mut self,
        key: &str,
        value: Value<'_>,
        layer: Layer<'_>,
    ) -> Result<(), ConfigError> {
        self.forgive(key);
        let Some(meaning) = layer.meaning(key) else {
            let outcome = self.read_unknown(key, value, layer);
            if key != "penalty_alpha" || layer.dialect != Dialect::Transformers {
                return outcome;
            }
            // Contrastive search counts only when transformers does not sample.
            self.defer_while(|it| it.settings.selector == Selector::Unsampled, outcome);
            return Ok(());
        };
        let is_list = names::is_removable_list(key, meaning);
        if value.is_null() || value.is_empty() && is_among(names::OFF_IF_EMPTY, key) {
            return if is_list { self.read_value(meaning, key, Value("[]")) } else { Ok(()) };
        }
        let stronger = match meaning {
            MIN_LENGTH => layer.key_for(MIN_NEW_TOKENS),
            Meaning::MaxLength => layer.key_for(Meaning::MaxTokens),
            _ => None,
        };
        let winner = stronger.or(layer.key_for(meaning)).filter(|&winner| winner != key);
        match (meaning, winner) {
            (Meaning::Texts(List::BannedPhrases), _) => {
                return self.read_value(meaning, key, value);
            }
            (MIN_LENGTH, Some(_)) if value.is_nothing() => {}
            (_, Some(winner)) => self.give_way(key, value, winner, layer),
            (MIN_LENGTH, _) if self.settings.bits(Key::MIN_NEW_TOKENS) > 0 => {
                self.leave_out(key, "min_new_tokens wins, and an earlier layer has it; write that");
            }
            (Meaning::MaxLength, _) if self.max_tokens.is_some() => {
                self.leave_out(key, "max_new_tokens wins, and an earlier layer has it; write that");
            }
            // Outside Ollama, so common a word may mean anything.
            (Meaning::Constraint(Form::Format), _)
                if layer.dialect != Dialect::Ollama && !ollama::is_format(value) => {}
            // Clients send every key, and may fill those of a stage that is off with anything.
            (Meaning::Setting(Key::SMOOTHING_CURVE), _) => {
                let outcome = self.read_value(meaning, key, value);
                self.defer_while(|it| it.settings.real(Key::SMOOTHING_FACTOR) > 0.0, outcome);
            }
            _ if key == "top_h" => {
                let outcome = self.read_value(meaning, key, value);
                self.defer_while(|it| it.settings.selector != Selector::Unsampled, outcome);
            }
            _ => return self.read_value(meaning, key, value),
        }
        Ok(())
    }

    /// Programs that talk to several engines send a value under each of its names. That needs no
    /// word unless the values differ.
    pub(super) fn give_way(&mut self, key: &str, value: Value<'_>, winner: &str, layer: Layer<'_>) {
        if !value.is_empty() && !layer.get(winner).is_some_and(|it| it.is_same(value)) {
            self.leave_out(key, &format!("{winner} wins, and has another value"));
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
