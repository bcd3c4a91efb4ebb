//! Keys and values, from JSON or a Modelfile.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::json::{Entry, Value};
use super::names::{self, Meaning};
use super::{Config, ConfigError, Dialect, lacking, lists};
use crate::config::error::Problem;
use crate::config::kind::Kind;
use crate::config::settings::{Selector, parse_whole};
use crate::config::table::{Key, Setting};
use crate::config::{decimal, order};

/// Keys under which other programs keep their settings.
const WRAPPERS: &[&str] = &[
    "options",
    "extra_body",
    "parameters",
    "params",
    "sampling_params",
    "generation_config",
    "generationConfig",
    "generation_settings",
];

/// More than any engine has, and few enough that looking for misspellings is quick.
const MAX_KEYS: usize = 4096;

impl Config {
    pub(super) fn read_entries(
        &mut self,
        mut entries: Vec<Entry<'_>>,
        dialect: Dialect,
    ) -> Result<(), ConfigError> {
        self.start(dialect);
        if dialect == Dialect::Ollama {
            let options = entries.iter().find(|entry| entry.key == "options");
            entries = options.and_then(|options| options.value.object()).unwrap_or(entries);
        }
        check_count(entries.len())?;
        entries.retain(|entry| !entry.value.is_null());
        let is_sampling = |entry: &Entry<'_>| entry.key == "do_sample" && entry.value.0 == "true";
        if dialect == Dialect::Transformers && entries.iter().any(is_sampling) {
            // It counts only when transformers does not sample.
            entries.retain(|entry| entry.key != "penalty_alpha");
        }
        // A ban depends on the end tokens.
        entries.sort_by_key(|entry| entry.key == "bad_words_ids");

        let has = |name: &str| entries.iter().any(|entry| entry.key == name);
        ConfigError::gather(entries.iter().map(|entry| self.read_entry(entry, dialect, &has)))?;
        let is_frozen = self.settings.real(Key::TEMPERATURE) == 0.0 && has("temperature");
        if dialect == Dialect::Transformers && is_frozen && self.settings.selector == Selector::Dist
        {
            let fault = "must be above 0 for transformers to sample; or set do_sample to false";
            return Err(ConfigError::of("temperature", fault));
        }
        Ok(())
    }

    /// `has` tells whether the file also gives some other key.
    pub(super) fn read_entry(
        &mut self,
        entry: &Entry<'_>,
        dialect: Dialect,
        has: &dyn Fn(&str) -> bool,
    ) -> Result<(), ConfigError> {
        let (key, value) = (entry.key.as_str(), entry.value);
        let Some(meaning) = names::meaning(dialect, key) else {
            return self.read_unknown(key, value, dialect, has);
        };
        let bias = match meaning {
            Meaning::Setting(setting) => return self.set_entry(setting, key, value),
            Meaning::SequenceBias => lists::sequence_bias(key, value)?,
            Meaning::BadWords => lists::bad_words(key, value, &self.end_tokens)?,
            Meaning::SuppressedTokens => lists::bans(lists::tokens(key, value)?),
            Meaning::Stops => return lists::texts(key, value).map(|stops| self.set_stops(stops)),
            Meaning::EndTokens => {
                (self.end_tokens, self.top.has_anything) = (lists::tokens(key, value)?, true);
                return Ok(());
            }
            Meaning::MoreEndTokens => {
                let mut known: BTreeSet<u32> = self.end_tokens.iter().copied().collect();
                let more = lists::tokens(key, value)?.into_iter();
                self.end_tokens.extend(more.filter(|&token| known.insert(token)));
                self.top.has_anything = true;
                return Ok(());
            }
            Meaning::MaxTokens => {
                self.set_max_tokens(&value.word());
                return Ok(());
            }
        };
        self.top.bias.extend(bias);
        self.note_given(Key::LOGIT_BIAS, key);
        Ok(())
    }

    pub(super) fn set_stops(&mut self, stops: Vec<String>) {
        (self.stops, self.top.has_anything) = (stops, true);
    }

    /// The length is not about choosing a token, so what is no count is no limit, and no error.
    pub(super) fn set_max_tokens(&mut self, count: &str) {
        self.max_tokens = parse_whole(count.trim()).and_then(|count| count.try_into().ok());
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
            Kind::Whole(_) if value.0.contains(['e', 'E']) && value.text().is_none() => {
                let plain = decimal::parse(value.0).map_or(value.0.into(), |it| it.to_string());
                self.settings.set(setting, &plain).map_err(refuse)?;
            }
            _ => self.settings.set(setting, &value.word()).map_err(refuse)?,
        }
        self.note_given(setting.key, key);
        Ok(())
    }

    fn read_unknown(
        &mut self,
        key: &str,
        value: Value<'_>,
        dialect: Dialect,
        has: &dyn Fn(&str) -> bool,
    ) -> Result<(), ConfigError> {
        if self.read_lacking(key, key, value)? || names::knows(dialect, key) {
            return Ok(());
        }
        let is_setting = |entry: &Entry<'_>| names::meaning(dialect, &entry.key).is_some();
        if WRAPPERS.contains(&key) && value.object().is_some_and(|it| it.iter().any(is_setting)) {
            self.warn(format!("{key} is left out: only settings at the top level are read"));
            return Ok(());
        }
        let other =
            if dialect == Dialect::Transformers { Dialect::Request } else { Dialect::Transformers };
        let own_name = match names::meaning(other, key) {
            None => return names::refuse_near_miss(dialect, key),
            Some(Meaning::MaxTokens) => return Ok(()),
            Some(_) if key != "do_sample" && lacking::is_empty(value) => return Ok(()),
            Some(Meaning::Setting(setting)) if is_off(setting, value) => return Ok(()),
            Some(Meaning::Setting(setting)) => names::name(dialect, setting),
            Some(_) => None,
        };
        match own_name {
            // Programs that talk to several engines send a value under each of its names.
            Some(name) if has(name) => {}
            Some(name) => return Err(names::misspelt(dialect, key, name)),
            None => self.warn(format!("{key} is left out: {} ignores it", dialect.engine())),
        }
        Ok(())
    }
}

/// Whether another engine's key asks for nothing.
fn is_off(setting: &Setting, value: Value<'_>) -> bool {
    match (setting.kind, decimal::parse(&value.word())) {
        (Kind::Selector, _) => value.switch() == Some(true),
        (_, given) => given.is_some() && given == decimal::parse(setting.default),
    }
}

pub(super) fn check_count(keys: usize) -> Result<(), ConfigError> {
    let refusal = || ConfigError::new(format!("it has more than the limit of {MAX_KEYS} keys"));
    (keys <= MAX_KEYS).then_some(()).ok_or_else(refusal)
}
