//! What is particular to Ollama: its few options, its requests and its base models.

use alloc::format;

use super::entries::entries;
use super::json::Value;
use super::unknown::may_be_setting;
use super::{Config, ConfigError, Dialect, names};
use crate::config::error::Typed;

/// The keys of a request that Ollama takes too. It ignores the others, Mirostat's among them.
pub(super) const OPTIONS: &[&str] = &[
    "temperature",
    "top_k",
    "top_p",
    "min_p",
    "typical_p",
    "repeat_last_n",
    "repeat_penalty",
    "presence_penalty",
    "frequency_penalty",
    "seed",
    "stop",
    "num_predict",
    "format",
];

impl Config {
    /// Reads a request to `/api/generate` or `/api/chat`, or its options alone.
    pub(super) fn read_ollama_json(&mut self, body: Value<'_>) -> Result<(), ConfigError> {
        let mut given = entries(body)?;
        self.start_ollama(body.get("model").and_then(Value::text).as_deref());
        if given.iter().any(|it| matches!(&*it.key, "options" | "prompt" | "messages")) {
            let mut options = body.get("options").map(entries).transpose()?.unwrap_or_default();
            for entry in given.into_iter().filter(|entry| !entry.value.is_null()) {
                if entry.key == "format" {
                    options.push(entry);
                } else if may_be_setting(Dialect::Ollama, &entry.key, entry.value) {
                    self.leave_out(&entry.key, "Ollama reads settings only inside options");
                }
            }
            given = options;
        }
        self.read_entries(given, Dialect::Ollama, false);
        Ok(())
    }

    /// A model that Ollama has stored brings parameters of its own. A file of weights has none.
    pub(super) fn start_ollama(&mut self, base: Option<&str>) {
        let is_path = |base: &str| {
            base.starts_with(['/', '.', '~', '@'])
                || base.contains('\\')
                || base.get(1..3) == Some(":/")
                || [".gguf", ".bin", ".safetensors"].iter().any(|end| base.ends_with(end))
        };
        if let Some(base) = base.filter(|base| !is_path(base) && !self.has_ollama_layer) {
            self.warn(format!(
                "the parameters of the base model {} are unknown, and are left out; give what \
                 `ollama show --modelfile` prints for it as the layer below",
                Typed(base)
            ));
        }
        self.has_ollama_layer = true;
        self.start(Dialect::Ollama);
    }
}

pub(super) fn is_format(value: Value<'_>) -> bool {
    value.is_object() || value.0 == r#""json""#
}

/// Whether a request keeps its settings where Ollama's do, and none where llama.cpp's do.
pub(super) fn is_request(body: Value<'_>, has: &dyn Fn(&str) -> bool) -> bool {
    let has_own_key = body.get("format").is_some_and(is_format) || has("keep_alive");
    let is_setting = |name| name != "format" && has(name);
    (body.get("options").is_some_and(Value::is_object) || has("model") && has_own_key)
        && !names::keys(Dialect::Request).any(|(name, _)| is_setting(name))
}
