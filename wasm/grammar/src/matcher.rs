//! A compiled grammar and a position in it.

use picosampler::grammar::{Compiler, Grammar, MatchError, Matcher, PositionError};
use wasm_bindgen::prelude::*;

use crate::keeper::Keeper;
use crate::vocabulary::Table;
use crate::{failure, refuse, syntax_failure};

/// The most that a matcher uses: 128 KB.
const STORAGE_WORDS: usize = u16::MAX as usize;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Position {
    matcher: Matcher<'static, Vec<u16>>,
    _keeper: Keeper,
}

fn match_failure(error: MatchError) -> JsValue {
    let (code, option) = match error {
        MatchError::Forbidden(_) => ("forbidden_token", "token"),
        _ => ("storage_full", "grammar"),
    };
    failure(code, option, &error.to_string())
}

fn position_failure(error: PositionError) -> JsValue {
    failure("invalid_state", "saved", &error.to_string())
}

#[wasm_bindgen]
impl Position {
    pub fn compile(text: &str, root: &str, table: &Table) -> Result<Position, JsValue> {
        let mut storage = vec![0; Grammar::storage_bound(text.len())];
        let compiler = Compiler::new().root(root).vocabulary(table.vocabulary);
        let grammar = compiler.compile(text, &mut storage).map_err(|error| {
            let offset = text.get(..error.offset).unwrap_or(text).encode_utf16().count();
            syntax_failure(&error.cause.to_string(), error.line, error.column, offset)
        })?;
        let mut keeper = table.keeper.clone();
        // SAFETY: the keeper goes wherever the matcher does.
        let compiled = unsafe { keeper.keep(grammar.as_bytes().into()) };
        let grammar = Grammar::from_bytes(compiled).map_err(refuse("grammar"))?;
        let matcher = Matcher::new(grammar, table.vocabulary, vec![0; STORAGE_WORDS]);
        Ok(Self { matcher: matcher.map_err(match_failure)?, _keeper: keeper })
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

    pub fn is_complete(&self) -> bool {
        self.matcher.is_complete()
    }

    pub fn reset(&mut self) {
        self.matcher.reset();
    }

    pub fn save(&self) -> Result<Vec<u8>, JsValue> {
        let mut saved = vec![0; self.matcher.saved_size()];
        self.matcher.save(&mut saved).map_err(position_failure)?;
        Ok(saved)
    }

    pub fn restore(&mut self, saved: &[u8]) -> Result<usize, JsValue> {
        self.matcher.restore(saved).map_err(position_failure)
    }

    pub fn twin(&self) -> Position {
        self.clone()
    }
}
