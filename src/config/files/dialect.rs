//! The dialects: their engines' defaults, and how to tell them apart.

use core::str::FromStr;

use super::json::{self, Entry};
use super::{Config, ConfigError, modelfile, names};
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
    /// An Ollama Modelfile, or Ollama's options as JSON.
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
            .is_some_and(|line| line.starts_with(['{', '[']) || line.starts_with("/*"));
        match dialect {
            Some(Dialect::Request | Dialect::Transformers) => self.read_json(text, dialect),
            None | Some(Dialect::Ollama) if is_json => self.read_json(text, dialect),
            Some(Dialect::Flags) if is_json => Err(ConfigError::new("it is JSON, and not flags")),
            Some(Dialect::Ollama) => self.read_modelfile(text),
            None if modelfile::is_one(text) => self.read_modelfile(text),
            Some(Dialect::Flags) | None => self.read_command(text, dialect.is_some()),
        }
    }

    pub(super) fn read_json(
        &mut self,
        text: &str,
        dialect: Option<Dialect>,
    ) -> Result<(), ConfigError> {
        let text = json::prepare(text)?;
        let entries = json::entries(&text)?;
        let unclear = ConfigError::unclear(
            "it could be a request, or a generation_config.json of transformers, \
             and their chains differ",
        );
        match dialect.map_or_else(|| of_keys(&entries), Sign::Of) {
            Sign::Of(dialect) => self.read_entries(entries, dialect),
            Sign::Both => Err(unclear),
            // The keys that both dialects have mean the same in both. Only their defaults differ.
            Sign::Neither => {
                let had_engine = self.has_engine;
                self.read_entries(entries, Dialect::Request)?;
                had_engine.then_some(()).ok_or(unclear)
            }
        }
    }
}

/// What is inside a Markdown fence, with the first line left empty so that the lines keep their numbers.
fn without_fence(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.get(inside.find('\n')?..)).unwrap_or(text)
}

/// Which of the two JSON dialects an object has keys of, apart from those that they share.
enum Sign {
    Of(Dialect),
    Both,
    Neither,
}

fn of_keys(entries: &[Entry<'_>]) -> Sign {
    let has = |is_meant: &dyn Fn(&str) -> bool| entries.iter().any(|entry| is_meant(&entry.key));
    let has_own = |own, other| has(&|key| names::knows(own, key) && !names::knows(other, key));
    if has(&|key| matches!(key, "prompt" | "messages")) {
        return Sign::Of(Dialect::Request);
    }
    if has(&|key| names::SAVED_BY_TRANSFORMERS.contains(&key)) {
        return Sign::Of(Dialect::Transformers);
    }
    let (request, transformers) = (Dialect::Request, Dialect::Transformers);
    match (has_own(request, transformers), has_own(transformers, request)) {
        (true, false) => Sign::Of(request),
        (false, true) => Sign::Of(transformers),
        (true, true) => Sign::Both,
        (false, false) => Sign::Neither,
    }
}
