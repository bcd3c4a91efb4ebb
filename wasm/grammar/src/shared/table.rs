//! A vocabulary that owns its table.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use picosampler::vocabulary::{Token, Vocabulary};
use picosampler_tokenizer as tokenizer;
use wasm_bindgen::prelude::*;

use super::keeper::Keeper;
use super::parsed::Parsed;
use super::refuse;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Table {
    pub(crate) vocabulary: Vocabulary<'static>,
    pub(crate) keeper: Keeper,
}

impl Table {
    pub(crate) fn build(tokens: Vec<Token<'_>>, ends: &[u32]) -> Result<Self, JsValue> {
        let table = tokenizer::table(tokens, ends).map_err(refuse("vocabulary"))?;
        let mut keeper = Keeper::default();
        // SAFETY: the keeper goes wherever the vocabulary does.
        let table = unsafe { keeper.keep(table) };
        Ok(Self {
            vocabulary: Vocabulary::from_trusted_bytes(table).map_err(refuse("vocabulary"))?,
            keeper,
        })
    }
}

#[wasm_bindgen]
impl Table {
    /// From a parsed `tokenizer.json`. With `adds_usual`, the tokens that have the usual names
    /// end a sequence too.
    pub fn from_tokenizer(
        file: JsValue,
        mut ends: Vec<u32>,
        adds_usual: bool,
    ) -> Result<Table, JsValue> {
        let tokens = tokenizer::read_parsed(&Parsed(file)).map_err(refuse("tokenizer"))?;
        match adds_usual.then(|| tokenizer::usual_ends(&tokens)) {
            Some(Ok(usual)) => ends.extend(usual),
            Some(Err(problem)) if ends.is_empty() => {
                return Err(refuse("eos_token_id")(format!("give it, because {problem}")));
            }
            _ => {}
        }
        Self::build(tokens.iter().map(Token::from).collect(), &ends)
    }

    pub fn twin(&self) -> Table {
        self.clone()
    }

    pub fn bytes(&self, token: u32) -> Vec<u8> {
        self.vocabulary.bytes(token).unwrap_or_default().into()
    }

    pub fn name(&self, token: u32) -> Option<String> {
        self.vocabulary.name(token).map(|name| String::from_utf8_lossy(name).into())
    }

    pub fn is_end(&self, token: u32) -> bool {
        self.vocabulary.is_end(token)
    }
}
