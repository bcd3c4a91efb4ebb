//! Schemas and grammars, which settings carry but do not compile.

use alloc::format;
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
    /// The chain does not depend on a constraint, so one that cannot be read is only left out.
    pub(super) fn read_constraint(&mut self, form: Form, key: &str, value: Value<'_>) {
        match constraint(form, key, value) {
            Err(fault) => self.warn(format!("{fault}. It is left out")),
            // Clients send every key, with those that they do not use empty.
            Ok(None) if self.top.has_constraint => {}
            Ok(None) => self.constraint = None,
            Ok(Some(given)) => {
                let lacks_schema = form == Form::ResponseFormat && format_schema(value).is_none();
                if lacks_schema && value.get("type").is_some_and(|it| it.0 == r#""json_schema""#) {
                    self.warn(format!(
                        "{key} has no json_schema.schema, so any JSON object will do"
                    ));
                }
                self.add_constraint(key, given);
            }
        }
    }

    /// Of two in one layer, llama.cpp follows a command's last flag, and a request's grammar.
    fn add_constraint(&mut self, key: &str, given: Constraint) {
        let is_second = mem::replace(&mut self.top.has_constraint, true);
        // "Any object" beside a schema only says that the text is JSON.
        match (self.constraint.as_ref().filter(|&it| is_second && *it != given), &given) {
            (None, _) => {}
            (Some(Constraint::Schema(_)), Constraint::Schema(it)) if it == ANY_OBJECT.0 => return,
            (Some(Constraint::Schema(it)), Constraint::Schema(_)) if it == ANY_OBJECT.0 => {}
            (Some(Constraint::Grammar(_)), _) if !key.starts_with('-') => {
                return self.leave_out(key, "grammar wins; keep only one");
            }
            _ => self.leave_out("a schema or grammar", &format!("{key} wins; keep only one")),
        }
        self.constraint = Some(given);
    }
}

fn format_schema(format: Value<'_>) -> Option<Value<'_>> {
    format.get("json_schema").and_then(|it| it.get("schema")).or(format.get("schema"))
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
        Form::ResponseFormat => match value.get("type").map(|it| it.0) {
            Some(r#""text""#) => return Ok(None),
            Some(r#""json_object""# | r#""json_schema""#) => {
                schema(key, format_schema(value).unwrap_or(ANY_OBJECT))?
            }
            _ => return Err(wrong(key, value, "the type text, json_object or json_schema")),
        },
    }))
}

/// A schema may also be given as a string that holds its JSON.
fn schema(key: &str, value: Value<'_>) -> Result<Constraint, ConfigError> {
    match Value::new(&value.word()) {
        Ok(json) if json.is_object() || json.0 == "true" => Ok(Constraint::Schema(json.0.into())),
        _ => Err(wrong(key, value, r#"a JSON Schema, such as {"type": "object"}"#)),
    }
}
