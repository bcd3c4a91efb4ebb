//! The WebAssembly half of `picosampler/settings`. Only `js/settings/` calls it.
//!
//! It is a module of its own, so that only those who read settings files download the readers.

use picosampler::config::{Config, ConfigError};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/settings/error.js")]
extern "C" {
    #[wasm_bindgen(js_name = failure)]
    fn failure(key: Option<&str>, message: &str, needs_dialect: bool) -> JsValue;
}

fn refuse(error: ConfigError) -> JsValue {
    failure(error.key(), &error.to_string(), error.needs_dialect())
}

/// The layers so far.
#[wasm_bindgen]
#[derive(Default)]
pub struct Layers(Config);

#[wasm_bindgen]
impl Layers {
    /// No layers yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The size limit, which JavaScript checks before it copies a text in.
    pub fn limit() -> usize {
        Config::MAX_TEXT_BYTES
    }

    /// Adds a layer.
    pub fn load(&mut self, text: &str, dialect: Option<String>) -> Result<(), JsValue> {
        let dialect = dialect.map(|name| name.parse()).transpose();
        let unknown = |error| failure(Some("dialect"), &format!("{error}"), false);
        self.0.load(text, dialect.map_err(unknown)?).map_err(refuse)
    }

    /// The chain, as JSON.
    pub fn chain(&self) -> String {
        self.0.to_json()
    }

    /// The seed, if there is one.
    pub fn seed(&self) -> Option<u64> {
        self.0.seed()
    }

    /// All else, as a JSON array. Its biases are strings, since they may be infinite.
    pub fn rest(&self) -> String {
        let config = &self.0;
        let text_bias = config.text_bias().iter().map(|(text, bias)| (text, bias.to_string()));
        let rest = (
            config.stops(),
            config.end_tokens(),
            config.ignore_eos(),
            config.max_tokens(),
            config.breakers(),
            text_bias.collect::<Vec<_>>(),
            config.warnings(),
        );
        serde_json::to_string(&rest).unwrap_or_default()
    }
}
