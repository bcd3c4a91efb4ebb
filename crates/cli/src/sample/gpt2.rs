//! The embedded rows of GPT-2's logits, and what is known of their texts.

use std::collections::BTreeMap;
use std::io::Cursor;

use files::npy::Array;
use serde_json::{Value, from_str, from_value};

pub const END_OF_TEXT: u32 = 50_256;

pub struct Gpt2 {
    notes: Value,
    /// From GPT-2's vocabulary (MIT licence): the tokens of the histories, and those of each row's
    /// best 200 that are whole UTF-8.
    texts: BTreeMap<u32, String>,
}

impl Gpt2 {
    pub fn load() -> (Array, Self) {
        let logits: &[u8] = include_bytes!("../../../../tests/data/logits/gpt2.npy");
        let notes = from_str(include_str!("../../../../tests/data/logits/gpt2.json"));
        let texts = from_str(include_str!("gpt2-tokens.json"));
        let gpt2 = Self { notes: notes.expect("valid JSON"), texts: texts.expect("texts by id") };
        (Array::new(Cursor::new(logits)).expect("a valid .npy file"), gpt2)
    }

    /// The text that the row continues.
    pub fn context(&self, row: u64) -> Option<&str> {
        self.notes["rows"][row as usize]["text"].as_str()
    }

    /// That text's tokens.
    pub fn history(&self, row: u64) -> Vec<u32> {
        from_value(self.notes["rows"][row as usize]["history"].clone()).expect("a list of ids")
    }

    pub fn text(&self, token: u32) -> Option<&str> {
        self.texts.get(&token).map(String::as_str)
    }
}
