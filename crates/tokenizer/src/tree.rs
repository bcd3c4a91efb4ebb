//! Parsed JSON, whoever holds it. In a browser that is JavaScript, which spares a download of a parser.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::Value;

/// A JSON value. Each method but `get` gives `None` for a value of another type.
pub trait Json: Sized {
    /// An object's member, or else null.
    fn get(&self, key: &str) -> Self;
    fn is_null(&self) -> bool;
    fn flag(&self) -> Option<bool>;
    /// A whole number that fits.
    fn number(&self) -> Option<u32>;
    fn text(&self) -> Option<String>;
    fn items(&self) -> Option<Vec<Self>>;
    fn members(&self) -> Option<Vec<(String, Self)>>;
    /// As JSON text, for a message.
    fn shown(&self) -> String;

    fn is_text(&self, text: &str) -> bool {
        self.text().is_some_and(|own| own == text)
    }
}

impl Json for &Value {
    fn get(&self, key: &str) -> Self {
        &self[key]
    }

    fn is_null(&self) -> bool {
        Value::is_null(self)
    }

    fn flag(&self) -> Option<bool> {
        self.as_bool()
    }

    fn number(&self) -> Option<u32> {
        self.as_u64()?.try_into().ok()
    }

    fn text(&self) -> Option<String> {
        self.as_str().map(String::from)
    }

    fn items(&self) -> Option<Vec<Self>> {
        Some(self.as_array()?.iter().collect())
    }

    fn members(&self) -> Option<Vec<(String, Self)>> {
        Some(self.as_object()?.iter().map(|(key, value)| (key.clone(), value)).collect())
    }

    fn shown(&self) -> String {
        self.to_string()
    }
}
