//! The tiny model for the playground. It has no sampler: the page uses the npm package's.

use tiny_model::{END, LOGIT_SCALE, VOCABULARY};
use wasm_bindgen::prelude::wasm_bindgen;

/// What the model remembers of the text so far.
#[wasm_bindgen]
#[derive(Default)]
pub struct Reader {
    model: tiny_model::Model,
    read: Vec<u32>,
}

#[wasm_bindgen]
impl Reader {
    /// One that has read nothing.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The logits after `tokens`. A text that continues the last one is not read again.
    pub fn logits(&mut self, tokens: Vec<u32>) -> Vec<f32> {
        if !tokens.starts_with(&self.read) {
            *self = Self::new();
        }
        tokens[self.read.len()..].iter().for_each(|&token| self.model.push(token));
        self.read = tokens;
        let mut steps = [0; VOCABULARY];
        self.model.logits(0, &mut steps);
        // Exact: the steps have at most 23 bits, and the scale is a power of two.
        steps.iter().map(|&step| step as f32 * LOGIT_SCALE).collect()
    }
}

/// A text's tokens.
#[wasm_bindgen]
pub fn encode(text: &str) -> Vec<u32> {
    tiny_model::encode(text.as_bytes()).collect()
}

/// A token's bytes.
#[wasm_bindgen]
pub fn token_bytes(token: u32) -> Vec<u8> {
    tiny_model::token_bytes(token).to_vec()
}

/// The constants that the page shares with the firmware.
#[wasm_bindgen(getter_with_clone)]
pub struct Facts {
    /// How many tokens there are.
    pub vocabulary: usize,
    /// The token that ends a text.
    pub end: u32,
    /// How many tokens the firmware's sampler remembers.
    pub history: usize,
    /// The default prompt.
    pub prompt: String,
    /// The default number of tokens.
    pub length: u32,
    /// The default seed.
    pub seed: u64,
}

/// See [`Facts`].
#[wasm_bindgen]
pub fn facts() -> Facts {
    Facts {
        vocabulary: VOCABULARY,
        end: END,
        history: story::HISTORY,
        prompt: story::DEFAULT_PROMPT.into(),
        length: story::DEFAULT_LENGTH,
        seed: story::DEFAULT_SEED,
    }
}
