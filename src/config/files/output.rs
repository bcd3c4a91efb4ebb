//! Settings as text again.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_core::ser::{Serialize, SerializeMap, Serializer};

use super::listed::lists_of;
use super::{Config, ConfigError};
use crate::Stage;
use crate::config::Flags;
use crate::config::table::Key;
use crate::notation::encode::{Real, entries};
use crate::stage::Kind;

impl Config {
    /// [`Self::chain`] as one line of JSON, with each list in its stage. DRY's breakers are listed
    /// as none, and reasoning tags not at all, since here they are texts and not tokens.
    pub fn to_json(&self) -> String {
        let stages = self.stages();
        let stages: Vec<_> = stages.iter().map(|stage| Listed { stage, config: self }).collect();
        // Only a writer or a key that is no string could fail.
        serde_json::to_string(&stages).unwrap_or_default()
    }

    /// The [`Flags`] of the chain and the bias, then those of DRY's breakers, `--ignore-eos` and the
    /// seed. Stages that need any other list are left out, as no flag gives one.
    ///
    /// # Errors
    ///
    /// If too many stages act.
    pub fn to_flags(&self) -> Result<String, ConfigError> {
        self.check(usize::MAX, crate::MAX_VOCABULARY)?;
        let (mut settings, bias) = (self.settings.clone(), self.bias());
        settings.set_bits(Key::REASONING_BUDGET, u32::MAX);
        let mut flags = Vec::from([Flags::new(&settings.chain_for(&bias), &bias)?.to_string()]);
        if self.spelling(Key::DRY_BREAKER).is_some() {
            let none = self.breakers.is_empty().then(|| "none".into());
            let values = self.breakers.iter().map(|text| quoted(text)).chain(none);
            flags.extend(values.map(|value| format!("{} {value}", Key::DRY_BREAKER.flag())));
        }
        flags.extend(self.ignore_eos().then(|| Key::IGNORE_EOS.flag().into()));
        flags.extend(self.seed().map(|seed| format!("{} {seed}", Key::SEED.flag())));
        Ok(flags.join(" ").trim_start().into())
    }
}

/// A breaker, escaped for its flag and then quoted for a shell.
fn quoted(text: &str) -> String {
    let escape = |character| match character {
        '\n' => r"\n".into(),
        // Spelt plainly, `none` would clear the list.
        'o' if text == "none" => r"\x6f".into(),
        '\0'..' ' | '\x7f' | '\\' | '\'' => format!(r"\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

struct Listed<'a> {
    stage: &'a Stage,
    config: &'a Config,
}

impl Serialize for Listed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        entries(self.stage, &mut map)?;
        for (list, key) in lists_of(self.stage) {
            let (sequences, texts) = (self.config.sequences(list), self.config.texts(list));
            match (list.kind(), sequences) {
                (Kind::Bias, _) => {
                    let bias = self.config.bias().into_iter().map(|(id, bias)| (id, Real(bias)));
                    map.serialize_entry(key, &Vec::from_iter(bias))?;
                }
                (Kind::Texts, _) => map.serialize_entry(key, texts)?,
                (Kind::Tokens, [tokens]) => map.serialize_entry(key, tokens)?,
                (Kind::SequenceBias, _) => {
                    let entries = sequences.iter().filter_map(|entry| entry.split_last());
                    let entries =
                        entries.map(|(&bits, tokens)| (tokens, Real(f32::from_bits(bits))));
                    map.serialize_entry(key, &Vec::from_iter(entries))?;
                }
                (Kind::Breakers, _) | (_, [_, ..]) => map.serialize_entry(key, sequences)?,
                _ => {}
            }
        }
        map.end()
    }
}
