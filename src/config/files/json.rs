//! JSON, read only as deep as a setting needs.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde_core::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::ConfigError;

const MAX_DEPTH: usize = 128;

/// The text of a valid JSON value. Numbers stay text, so that they are rounded once, as flags are.
#[derive(Clone, Copy)]
pub(super) struct Value<'a>(pub &'a str);

pub(super) struct Entry<'a> {
    pub key: String,
    pub value: Value<'a>,
}

impl<'a> Value<'a> {
    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn switch(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn text(self) -> Option<String> {
        serde_json::from_str(self.0).ok()
    }

    /// What a string holds, or else the value as it is written. So a quoted number is that number.
    pub fn word(self) -> Cow<'a, str> {
        self.text().map_or(Cow::Borrowed(self.0), Cow::Owned)
    }

    pub fn list(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.0).ok()?;
        Some(items.into_iter().map(|item| Self(item.get())).collect())
    }

    /// A list's items, or else the value alone.
    pub fn one_or_more(self) -> Vec<Self> {
        self.list().unwrap_or_else(|| [self].into())
    }

    pub fn object(self) -> Option<Vec<Entry<'a>>> {
        entries(self.0).ok()
    }
}

/// The text of the [`Value`] that is this string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// An object's entries in order. Of a key that repeats, the engines keep the last.
pub(super) fn entries(text: &str) -> Result<Vec<Entry<'_>>, ConfigError> {
    let mut json = serde_json::Deserializer::from_str(text);
    let entries = json.deserialize_map(Entries).and_then(|entries| json.end().map(|()| entries));
    let entries = entries.map_err(|error| {
        // serde_json would quote all of a string that stands where the object should.
        let cause: &dyn fmt::Display = if error.is_data() { &"put it in {...}" } else { &error };
        ConfigError::new(format!("it is not a JSON object: {cause}"))
    })?;
    let mut seen = BTreeSet::new();
    let mut last: Vec<_> = entries.into_iter().rev().collect();
    last.retain(|entry| seen.insert(entry.key.clone()));
    last.reverse();
    Ok(last)
}

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<Entry<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            entries.push(Entry { key, value: Value(value.get()) });
        }
        Ok(entries)
    }
}

/// Refuses comments and deep nesting, and puts quotes round the `Infinity` and `NaN` that Python writes.
pub(super) fn prepare(text: &str) -> Result<String, ConfigError> {
    let mut prepared = String::with_capacity(text.len());
    let (mut characters, mut depth) = (text.chars(), 0_usize);
    let (mut in_string, mut is_escaped) = (false, false);
    while let (rest, Some(character)) = (characters.as_str(), characters.next()) {
        match character {
            _ if is_escaped => is_escaped = false,
            '"' => in_string = !in_string,
            _ if in_string => is_escaped = character == '\\',
            '[' | '{' if depth == MAX_DEPTH => {
                let message = format!("it nests deeper than the limit of {MAX_DEPTH} levels");
                return Err(ConfigError::new(message));
            }
            '/' | '#' => {
                let line = prepared.matches('\n').count() + 1;
                return Err(ConfigError::new("JSON has no comments; remove it").on_line(line));
            }
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            '-' | 'I' | 'N' => {
                let split = |word| Some((word, rest.strip_prefix(word)?));
                if let Some((word, later)) =
                    ["-Infinity", "Infinity", "NaN"].into_iter().find_map(split)
                {
                    prepared.extend(["\"", word, "\""]);
                    characters = later.chars();
                    continue;
                }
            }
            _ => {}
        }
        prepared.push(character);
    }
    Ok(prepared)
}
