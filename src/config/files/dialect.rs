//! The dialects: their engines' defaults, and how to tell them apart.

use core::cmp::Ordering;
use core::str::FromStr;

use super::entries::entries;
use super::json::{self, Value};
use super::unknown::is_among;
use super::{Config, ConfigError, curl, modelfile, names, ollama};
use crate::config::order;
use crate::config::settings::{Selector, Settings};
use crate::config::table::Key;

/// A way of writing settings, with its engine's defaults and order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// A llama.cpp command line, or a script that runs one.
    Flags,
    /// A request to llama.cpp's server, OpenAI-style ones included.
    Request,
    /// A `generation_config.json` of Hugging Face transformers.
    Transformers,
    /// An Ollama Modelfile, a request to Ollama, or its options alone.
    Ollama,
}

/// Reads `flags`, `request`, `transformers` or `hf`, and `ollama` or `modelfile`, in any case.
impl FromStr for Dialect {
    type Err = ConfigError;

    fn from_str(name: &str) -> Result<Self, ConfigError> {
        match name.to_ascii_lowercase().as_str() {
            "flags" => Ok(Self::Flags),
            "request" => Ok(Self::Request),
            "transformers" | "hf" => Ok(Self::Transformers),
            "ollama" | "modelfile" => Ok(Self::Ollama),
            _ => Err(ConfigError::new("the dialects are flags, request, transformers and ollama")),
        }
    }
}

impl Dialect {
    pub(super) fn defaults(self) -> Settings<0> {
        let mut settings = Settings::llama_cpp();
        let differences: &[(Key, u32)] = match self {
            Self::Flags | Self::Request => &[],
            Self::Ollama => &[(Key::TOP_P, 0.9_f32.to_bits()), (Key::MIN_P, 0)],
            Self::Transformers => {
                settings.order = order::of_transformers();
                settings.selector = Selector::Unsampled;
                &[
                    (Key::TEMPERATURE, 1_f32.to_bits()),
                    (Key::TOP_K, 50),
                    (Key::TOP_P, 1_f32.to_bits()),
                    (Key::MIN_P, 0),
                    (Key::MIN_KEEP, 1),
                    (Key::REPEAT_LAST_N, (-1_i32).cast_unsigned()),
                ]
            }
        };
        differences.iter().for_each(|&(key, bits)| settings.set_bits(key, bits));
        settings
    }

    pub(super) fn engine(self) -> &'static str {
        match self {
            Self::Flags | Self::Request => "llama.cpp",
            Self::Transformers => "transformers",
            Self::Ollama => "Ollama",
        }
    }
}

impl Config {
    pub(super) fn read_file(
        &mut self,
        text: &str,
        dialect: Option<Dialect>,
    ) -> Result<(), ConfigError> {
        if text.contains('\0') {
            return Err(ConfigError::new("it is not text, or is UTF-16 with no byte-order mark"));
        }
        let text = without_fence(text);
        let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty());
        let is_json = lines
            .find(|line| !line.starts_with('#') && !line.starts_with("//"))
            .is_some_and(|line| match line.as_bytes() {
                // A section of an INI file, or a shell's test.
                [b'[', b'a'..=b'z' | b'A'..=b'Z' | b'*' | b'[' | b' ', ..] => false,
                start => matches!(start, [b'{' | b'[', ..] | [b'/', b'*', ..]),
            });
        match dialect {
            Some(Dialect::Flags) if is_json => Err(ConfigError::new("it is JSON, and not flags")),
            _ if is_json => self.read_json(text, dialect),
            Some(Dialect::Transformers) => self.read_json(text, dialect),
            None | Some(Dialect::Ollama) if modelfile::is_one(text) => self.read_modelfile(text),
            Some(Dialect::Request | Dialect::Ollama) if curl::is_in(text) => {
                self.read_script(text, dialect)
            }
            Some(Dialect::Request) => self.read_json(text, dialect),
            Some(Dialect::Ollama) => self.read_modelfile(text),
            Some(Dialect::Flags) | None => self.read_script(text, dialect),
        }
    }

    pub(super) fn read_json(
        &mut self,
        text: &str,
        told: Option<Dialect>,
    ) -> Result<(), ConfigError> {
        let text = json::prepare(text)?;
        let body = Value::new(&text)?;
        let entries = entries(body)?;
        let has = |name: &str| entries.iter().any(|entry| entry.key == name);
        let is_saved = names::SAVED_BY_TRANSFORMERS.iter().any(|name| has(name));
        let is_a_models = is_saved || names::SPECIAL_TOKENS.iter().any(|name| has(name));
        let sign = |own, other| {
            let is_own = |key: &&str| names::knows(own, key) && !names::knows(other, key);
            let keys = entries.iter().map(|it| it.key.as_str()).filter(is_own);
            keys.map(|key| !is_among(names::WEAK_SIGNS, key)).max()
        };
        let (request, transformers) = (Dialect::Request, Dialect::Transformers);
        let dialect = match sign(request, transformers).cmp(&sign(transformers, request)) {
            _ if told.is_some() => told,
            _ if !is_a_models && ollama::is_request(body, &has) => Some(Dialect::Ollama),
            _ if has("prompt") || has("messages") => Some(request),
            _ if is_a_models || has("do_sample") => Some(transformers),
            Ordering::Greater => Some(request),
            Ordering::Less => Some(transformers),
            // The keys that both dialects have mean the same in both. Only their defaults differ.
            Ordering::Equal => None,
        };
        if dialect == Some(Dialect::Ollama) {
            return self.read_ollama_json(body);
        }
        // A call's object is meant for us, whichever engines its names come from.
        let is_call = !is_a_models && has("do_sample") && CALL_KEYS.iter().any(|name| has(name));
        let had_engine = self.has_engine;
        let is_mixed = told.is_none() && !is_saved && (had_engine || is_call || dialect.is_none());
        self.read_entries(entries, dialect.unwrap_or(request), is_mixed);
        if dialect.is_none() && !had_engine {
            self.check_keys()?;
            return Err(ConfigError::unclear(
                "it could be a request, or a generation_config.json of transformers, \
                 and their chains differ",
            ));
        }
        Ok(())
    }
}

/// What a call gives beside `do_sample`, and a model's file does not.
const CALL_KEYS: &[&str] = &["seed", "stop", "max_tokens", "max_completion_tokens", "n_predict"];

/// What is inside a Markdown fence, with the first line left empty so that the lines keep their numbers.
fn without_fence(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.get(inside.find('\n')?..)).unwrap_or(text)
}
