//! The WebAssembly half of `picosampler/settings`. Only `js/settings/` calls it.
//!
//! It is a module of its own, so that only those who read settings files download the readers.

#![no_std]

extern crate alloc;

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use picosampler::List;
use picosampler::config::{Config, ConfigError, Constraint};
use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: WasmDynamicTalc = new_wasm_dynamic_allocator();

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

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

    /// Adds a layer. A key at fault is refused only if it is still in force after the last.
    pub fn load(
        &mut self,
        text: &str,
        dialect: Option<String>,
        is_last: bool,
    ) -> Result<(), JsValue> {
        let dialect = dialect.map(|name| name.parse()).transpose();
        let unknown = |error: ConfigError| failure(Some("dialect"), &error.to_string(), false);
        let load = if is_last { Config::load } else { Config::load_base };
        load(&mut self.0, text, dialect.map_err(unknown)?).map_err(refuse)
    }

    /// The chain, as JSON.
    pub fn chain(&self) -> String {
        self.0.to_json()
    }

    /// The seed, if there is one.
    pub fn seed(&self) -> Option<u64> {
        self.0.seed()
    }

    /// The values of the biases by text, which JSON could not hold.
    pub fn amounts(&self) -> Vec<f32> {
        self.0.text_bias().iter().map(|&(_, amount)| amount).collect()
    }

    /// All else, as a JSON array, for a sampler that holds `history` tokens.
    pub fn rest(&self, history: usize) -> String {
        let (config, mut warnings) = (&self.0, self.0.warnings_for(history));
        let (mut schema, mut grammar) = (None, None);
        match config.constraint() {
            Some(Constraint::Schema(text)) => schema = Some(text),
            Some(Constraint::Grammar(text)) => grammar = Some(text),
            Some(_) => warnings.push("a grammar or schema file is left out: give its text".into()),
            None => {}
        }
        let texts = Vec::from_iter(config.text_bias().iter().map(|(text, _)| text.clone()));
        let rest = (
            [config.stops(), config.breakers(), &texts, &warnings],
            config.end_tokens(),
            config.ignore_eos(),
            [config.max_tokens(), config.max_length()],
            [schema, grammar],
            [List::ReasoningStart, List::ReasoningEnds, List::ReasoningMessage]
                .map(|it| config.texts(it)),
        );
        serde_json::to_string(&rest).unwrap_or_default()
    }
}
