//! Why a file was refused.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;

use crate::config::error::{FlagError, Typed};

/// A refused file. Its [`Display`](fmt::Display) form is one line, which names each key at fault as
/// the file spells it, and says what to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    message: String,
    key: Option<String>,
    layer: Option<usize>,
    needs_dialect: bool,
}

impl ConfigError {
    /// The first key or flag at fault, as the file spells it.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Which text it is about, counting from 0 those that were loaded. None if it is about flags or
    /// the settings as a whole.
    pub fn layer(&self) -> Option<usize> {
        self.layer
    }

    /// Whether the text could be of two dialects that give different chains. Name one to load it.
    pub fn needs_dialect(&self) -> bool {
        self.needs_dialect
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), key: None, layer: None, needs_dialect: false }
    }

    /// The message is the key, followed by `fault`.
    pub(super) fn of(key: &str, fault: impl fmt::Display) -> Self {
        Self { key: Some(key.into()), ..Self::new(format!("{} {fault}", Typed(key))) }
    }

    pub(super) fn unclear(message: &str) -> Self {
        Self { needs_dialect: true, ..Self::new(message) }
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self { message: format!("line {line}: {}", self.message), ..self }
    }

    pub(super) fn in_layer(self, layer: usize) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Both as one, so that a file can be mended in one go.
    pub(super) fn and(self, next: &Self) -> Self {
        Self { message: format!("{self}. Also, {next}"), ..self }
    }
}

impl From<FlagError<'_>> for ConfigError {
    fn from(error: FlagError<'_>) -> Self {
        Self { key: error.flag().map(String::from), ..Self::new(error.to_string()) }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for ConfigError {}
