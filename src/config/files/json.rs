//! JSON, read only as deep as a setting needs.
//!
//! serde_json checks the text and finds where each value ends. Its typed readers are not used, as
//! their messages would link the parsing and printing of floats: a fifth of the WebAssembly module.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_core::de::IgnoredAny;

use super::ConfigError;
use crate::config::decimal;

const MAX_DEPTH: usize = 128;

/// The text of a valid JSON value. Numbers stay text, so that they are rounded once, as flags are.
#[derive(Clone, Copy)]
pub(super) struct Value<'a>(pub &'a str);

pub(super) struct Entry<'a> {
    pub key: String,
    pub value: Value<'a>,
}

impl<'a> Value<'a> {
    /// Checks a text that has been [prepared](prepare).
    pub fn new(text: &'a str) -> Result<Self, ConfigError> {
        match serde_json::from_str(text) {
            Ok(IgnoredAny) => Ok(Self(text.trim_ascii())),
            Err(cause) => Err(ConfigError::new(format!("it is not a JSON object: {cause}"))),
        }
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    /// Whether it is one of the ways to ask for nothing, numbers apart.
    pub fn is_empty(self) -> bool {
        let inside = self.0.strip_prefix(['[', '{']).map(str::trim_ascii);
        matches!(self.0, "null" | "false" | r#""""#) || matches!(inside, Some("]" | "}"))
    }

    /// Whether it is empty or 0.
    pub fn is_nothing(self) -> bool {
        self.is_empty() || self.number() == Some(0.0)
    }

    /// Whether both are the same numbers or texts, however they are written.
    pub fn is_same(self, other: Self) -> bool {
        let is_same = |(one, other): (&Self, &Self)| {
            // A seed has more digits than a float.
            let is_exact = |number: &f32| number.abs() < 1e7;
            one.word() == other.word()
                || one.number().filter(is_exact).is_some_and(|it| Some(it) == other.number())
        };
        let (one, other) = (self.one_or_more(), other.one_or_more());
        one.len() == other.len() && one.iter().zip(&other).all(is_same)
    }

    pub fn number(self) -> Option<f32> {
        decimal::parse(&self.word())
    }

    pub fn switch(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn text(self) -> Option<String> {
        let mut characters = self.0.strip_prefix('"')?.strip_suffix('"')?.chars();
        let mut units = Vec::new();
        while let Some(character) = characters.next() {
            let character = match (character == '\\').then(|| characters.next()).flatten() {
                Some('u') => {
                    let digits = characters.by_ref().take(4).filter_map(|it| it.to_digit(16));
                    units.push(digits.fold(0, |unit, digit| unit << 4 | digit as u16));
                    continue;
                }
                Some('b') => '\x08',
                Some('f') => '\x0c',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(character),
            };
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        String::from_utf16(&units).ok()
    }

    /// What a string holds, or else the value as it is written. So a quoted number is that number.
    pub fn word(self) -> Cow<'a, str> {
        self.text().map_or(Cow::Borrowed(self.0), Cow::Owned)
    }

    pub fn list(self) -> Option<Vec<Self>> {
        self.0.strip_prefix('[').map(parts)
    }

    /// A list's items, or else the value alone.
    pub fn one_or_more(self) -> Vec<Self> {
        self.list().unwrap_or_else(|| [self].into())
    }

    /// An object's entries in order, with any key that repeats.
    pub fn object(self) -> Option<Vec<Entry<'a>>> {
        let entry = |&[key, value]: &[Self; 2]| Entry { key: key.word().into(), value };
        Some(parts(self.0.strip_prefix('{')?).as_chunks().0.iter().map(entry).collect())
    }

    /// An object's value for `key`, unless it is null.
    pub fn get(self, key: &str) -> Option<Self> {
        let entry = self.object()?.into_iter().rfind(|entry| entry.key == key)?;
        Some(entry.value).filter(|value| !value.is_null())
    }
}

/// The values, and any keys, that follow an opening bracket.
fn parts(mut rest: &str) -> Vec<Value<'_>> {
    let mut parts = Vec::new();
    loop {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let Some(Ok(IgnoredAny)) = values.next() else { return parts };
        let (part, later) = rest.split_at_checked(values.byte_offset()).unwrap_or_default();
        parts.push(Value(part.trim_ascii()));
        // Past the comma, colon or closing bracket.
        rest = later.trim_ascii_start().get(1..).unwrap_or_default();
    }
}

/// The text of the [`Value`] that is this string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Refuses comments, trailing commas and deep nesting, and puts quotes round the `Infinity` and `NaN` that Python writes.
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
            '/' | '#' => return Err(refuse(&prepared, "JSON has no comments")),
            ',' if characters.as_str().trim_ascii_start().starts_with([']', '}']) => {
                return Err(refuse(&prepared, "JSON allows no comma before a closing bracket"));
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

fn refuse(before: &str, fault: &str) -> ConfigError {
    let line = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
    ConfigError::new(format!("{fault}; remove it")).on_line(line)
}
