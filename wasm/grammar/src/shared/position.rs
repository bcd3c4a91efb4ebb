//! A compiled grammar and a position in it.

use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

use picosampler::grammar::{Grammar, MatchError, Matcher};
use wasm_bindgen::prelude::*;

use super::keeper::Keeper;
use super::{Table, failure, refuse};

/// The most that a matcher uses, apart from a limit: 128 KB.
const STORAGE_WORDS: usize = u16::MAX as usize;
/// The bytes or tokens that one answer holds. A grammar may force text without end.
pub const MOST_FORCED: usize = 1024;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Position {
    pub(crate) matcher: Matcher<'static, Vec<u16>>,
    _keeper: Keeper,
}

pub fn match_failure(error: MatchError) -> JsValue {
    let (code, option) = match error {
        MatchError::Forbidden(_) => ("forbidden_token", "token"),
        MatchError::LimitTooSmall { .. } => ("limit_too_small", "limit"),
        _ => ("storage_full", "grammar"),
    };
    failure(code, option, &error.to_string())
}

#[wasm_bindgen]
impl Position {
    /// At the start of a compiled grammar.
    pub fn load(compiled: Vec<u8>, table: &Table) -> Result<Position, JsValue> {
        let mut keeper = table.keeper.clone();
        // SAFETY: the keeper goes wherever the matcher does.
        let compiled = unsafe { keeper.keep(compiled) };
        let grammar = Grammar::from_bytes(compiled).map_err(refuse("grammar"))?;
        let storage = vec![0; STORAGE_WORDS + grammar.limit_words()];
        let matcher = Matcher::new(grammar, table.vocabulary, storage).map_err(match_failure)?;
        Ok(Self { matcher, _keeper: keeper })
    }

    /// A mask with a bit for each token, and for each of `logits` if they are more.
    pub fn mask(&mut self, logits: usize) -> Result<Vec<u32>, JsValue> {
        let mut mask = vec![0; self.matcher.vocabulary().mask_words().max(logits.div_ceil(32))];
        self.matcher.fill_mask(&mut mask).map_err(match_failure)?;
        Ok(mask)
    }

    pub fn allows(&mut self, token: u32) -> Result<bool, JsValue> {
        self.matcher.allows(token).map_err(match_failure)
    }

    /// Returns whether the token ends the sequence.
    pub fn accept(&mut self, token: u32) -> Result<bool, JsValue> {
        self.matcher.accept(token).map_err(match_failure)?;
        Ok(self.matcher.vocabulary().is_end(token))
    }

    pub fn is_end(&self, token: u32) -> bool {
        self.matcher.vocabulary().is_end(token)
    }

    pub fn has_text(&self, token: u32) -> bool {
        self.matcher.vocabulary().bytes(token).is_some_and(|bytes| !bytes.is_empty())
    }

    pub fn set_limit(&mut self, tokens: Option<u32>) -> Result<(), JsValue> {
        self.matcher.set_limit(tokens).map_err(match_failure)
    }

    pub fn tokens_left(&self) -> Option<u32> {
        self.matcher.tokens_left()
    }

    pub fn forced_tokens(&mut self) -> Result<Vec<u32>, JsValue> {
        Ok(self.matcher.forced_tokens(&mut [0; MOST_FORCED]).map_err(match_failure)?.into())
    }
}
