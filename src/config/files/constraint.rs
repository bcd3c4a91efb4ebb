//! Schemas and grammars, which settings carry but do not compile.

use alloc::string::String;
use core::mem;

use super::json::Value;
use super::lists::wrong;
use super::{Config, ConfigError};

/// What the settings ask the text to follow. It runs beside the chain, so the front end must compile
/// and apply it, or say that it does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constraint {
    /// A JSON Schema as it was written, so with its keys in order. A request for any JSON object
    /// gives `{"type":"object"}`.
    Schema(String),
    /// A GBNF grammar.
    Grammar(String),
    /// The path that a command line gives for a JSON Schema. The file has not been read.
    SchemaFile(String),
    /// The same for a GBNF grammar.
    GrammarFile(String),
}

/// The ways to write one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Schema,
    Grammar,
    SchemaFile,
    GrammarFile,
    /// OpenAI's `response_format`.
    ResponseFormat,
    /// Ollama's `format`: `"json"` or a schema.
    Format,
}

const ANY_OBJECT: Value<'_> = Value(r#"{"type":"object"}"#);

impl Config {
    pub(super) fn read_constraint(
        &mut self,
        form: Form,
        key: &str,
        value: Value<'_>,
    ) -> Result<(), ConfigError> {
        match constraint(form, key, value)? {
            // Clients send every key, with those that they do not use empty.
            None if self.top.has_constraint => {}
            None => self.constraint = None,
            given
                if mem::replace(&mut self.top.has_constraint, true) && given != self.constraint =>
            {
                return Err(ConfigError::of(key, "is a second schema or grammar; keep only one"));
            }
            given => self.constraint = given,
        }
        Ok(())
    }
}

fn constraint(form: Form, key: &str, value: Value<'_>) -> Result<Option<Constraint>, ConfigError> {
    let text = || value.text().ok_or_else(|| wrong(key, value, "a string"));
    // An empty object is the schema of any value.
    let is_schema = matches!(form, Form::Schema | Form::Format) && value.is_object();
    Ok(Some(match form {
        _ if value.is_empty() && !is_schema => return Ok(None),
        Form::Grammar => Constraint::Grammar(text()?),
        Form::GrammarFile => Constraint::GrammarFile(text()?),
        Form::SchemaFile => Constraint::SchemaFile(text()?),
        Form::Format if value.0 == r#""json""# => schema(key, ANY_OBJECT)?,
        Form::Format | Form::Schema => schema(key, value)?,
        Form::ResponseFormat => {
            let nested = value.get("json_schema").and_then(|it| it.get("schema"));
            match (value.get("type").map(|it| it.0), nested.or(value.get("schema"))) {
                (Some(r#""text""#), _) => return Ok(None),
                (Some(r#""json_object""#), given) => schema(key, given.unwrap_or(ANY_OBJECT))?,
                (Some(r#""json_schema""#), Some(given)) => schema(key, given)?,
                _ => {
                    let types = "the type text or json_object, or json_schema with a \
                                 \"json_schema\": {\"schema\": {...}}";
                    return Err(wrong(key, value, types));
                }
            }
        }
    }))
}

/// A schema may also be given as a string that holds its JSON.
fn schema(key: &str, value: Value<'_>) -> Result<Constraint, ConfigError> {
    match Value::new(&value.word()) {
        Ok(json) if json.is_object() || json.0 == "true" => Ok(Constraint::Schema(json.0.into())),
        _ => Err(wrong(key, value, r#"a JSON Schema, such as {"type": "object"}"#)),
    }
}
