//! A vocabulary that owns its table.

use picosampler::vocabulary::Vocabulary;
use picosampler_tokenizer as tokenizer;
use wasm_bindgen::prelude::*;

use crate::keeper::Keeper;
use crate::refuse;

#[wasm_bindgen]
pub struct Table {
    pub(crate) vocabulary: Vocabulary<'static>,
    pub(crate) keeper: Keeper,
}

impl Table {
    fn build(tokens: &[impl AsRef<[u8]>], ends: &[u32]) -> Result<Self, JsValue> {
        let table = tokenizer::table(tokens, ends).map_err(refuse("vocabulary"))?;
        let mut keeper = Keeper::default();
        // SAFETY: the keeper goes wherever the vocabulary does.
        let table = unsafe { keeper.keep(table) };
        Ok(Self {
            vocabulary: Vocabulary::from_bytes(table).map_err(refuse("vocabulary"))?,
            keeper,
        })
    }
}

#[wasm_bindgen]
impl Table {
    /// From the text of a `tokenizer.json`. Without `ends`, they are found by name.
    pub fn from_tokenizer(json: &str, ends: Option<Vec<u32>>) -> Result<Table, JsValue> {
        let tokens = tokenizer::read(json).map_err(refuse("tokenizer"))?;
        let ends = ends.map_or_else(|| tokenizer::usual_ends(&tokens), Ok);
        let ends = ends.map_err(|problem| format!("give it, because {problem}"));
        Self::build(&tokens, &ends.map_err(refuse("eos_token_id"))?)
    }

    /// From all the tokens' bytes end to end, and each token's length.
    pub fn from_tokens(mut bytes: &[u8], lengths: &[u32], ends: &[u32]) -> Result<Table, JsValue> {
        let next = |&length: &u32| bytes.split_off(..length as usize).unwrap_or_default();
        Self::build(&lengths.iter().map(next).collect::<Vec<_>>(), ends)
    }

    pub fn size(&self) -> u32 {
        self.vocabulary.token_count()
    }

    pub fn bytes(&self, token: u32) -> Vec<u8> {
        self.vocabulary.bytes(token).unwrap_or_default().into()
    }

    pub fn is_end(&self, token: u32) -> bool {
        self.vocabulary.is_end(token)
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
