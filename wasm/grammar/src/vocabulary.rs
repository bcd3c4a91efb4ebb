//! A vocabulary that owns its table.

use picosampler::vocabulary::{Token, Vocabulary};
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
    fn build(tokens: Vec<Token<'_>>, ends: &[u32]) -> Result<Self, JsValue> {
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
    /// From the text of a `tokenizer.json`. With `adds_usual`, the tokens that have the usual names
    /// end a sequence too.
    pub fn from_tokenizer(
        json: &str,
        mut ends: Vec<u32>,
        adds_usual: bool,
    ) -> Result<Table, JsValue> {
        let tokens = tokenizer::read(json).map_err(refuse("tokenizer"))?;
        match adds_usual.then(|| tokenizer::usual_ends(&tokens)) {
            Some(Ok(usual)) => ends.extend(usual),
            Some(Err(problem)) if ends.is_empty() => {
                return Err(refuse("eos_token_id")(format!("give it, because {problem}")));
            }
            _ => {}
        }
        Self::build(tokens.iter().map(Token::from).collect(), &ends)
    }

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

    pub fn bytes(&self, token: u32) -> Vec<u8> {
        self.vocabulary.bytes(token).unwrap_or_default().into()
    }

    pub fn name(&self, token: u32) -> Option<String> {
        self.vocabulary.name(token).map(|name| String::from_utf8_lossy(name).into())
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
