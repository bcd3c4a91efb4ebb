//! What only `Vocabulary` asks of a table.

use alloc::vec::Vec;

use picosampler::vocabulary::Token;
use wasm_bindgen::prelude::*;

use crate::shared::{Table, refuse};

#[wasm_bindgen]
impl Table {
    /// From all the tokens' bytes or names end to end, each one's length, and whether it is a name.
    pub fn from_tokens(
        mut bytes: &[u8],
        lengths: &[u32],
        are_names: &[u8],
        ends: &[u32],
    ) -> Result<Table, JsValue> {
        let next = |(&length, &is_name): (&u32, &u8)| {
            let text = bytes.split_off(..length as usize).unwrap_or_default();
            if is_name == 0 { Token::Text(text) } else { Token::Special(text) }
        };
        Self::build(lengths.iter().zip(are_names).map(next).collect(), ends)
    }

    pub fn size(&self) -> u32 {
        self.vocabulary.token_count()
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>, JsValue> {
        let mut buffer = [0; 256];
        Ok(self.vocabulary.encode(text, &mut buffer).map_err(refuse("text"))?.into())
    }

    /// Each breaker is its length and then its tokens.
    pub fn breakers(&self, text: &str) -> Vec<u32> {
        let mut words = Vec::new();
        self.vocabulary.dry_breakers(text, |breaker| {
            words.push(breaker.len() as u32);
            words.extend(breaker);
        });
        words
    }
}
