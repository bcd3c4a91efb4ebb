//! What only `Grammar` asks of a position.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use picosampler::grammar::{Compiler, Grammar, PositionError, Trigger};
use wasm_bindgen::prelude::*;

use crate::shared::position::{MOST_FORCED, Position, match_failure};
use crate::shared::{Table, failure, refuse};

#[wasm_bindgen(raw_module = "../js/grammar/error.js")]
extern "C" {
    #[wasm_bindgen(js_name = syntaxFailure)]
    fn syntax_failure(reason: &str, line: u32, column: u32, offset: usize) -> JsValue;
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
        Self::load(grammar.as_bytes().into(), table)
    }

    /// At the start of free text, in which these texts and tokens each start this grammar.
    pub fn triggered(
        &self,
        texts: Vec<String>,
        tokens: &[u32],
        table: &Table,
    ) -> Result<Position, JsValue> {
        let mut triggers = Vec::from_iter(texts.iter().map(|text| Trigger::text(text)));
        for &token in tokens {
            let unfit =
                || refuse("triggers")(format!("token {token} is unknown, or ends the text"));
            triggers.push(Trigger::token(token, table.vocabulary).ok_or_else(unfit)?);
        }
        let inner = self.matcher.grammar();
        let mut storage = vec![0; inner.triggered_storage_bound(&triggers)];
        let whole = inner.triggered(&triggers, &mut storage).map_err(refuse("triggers"))?;
        Self::load(whole.as_bytes().into(), table)
    }

    pub fn forced_bytes(&mut self) -> Result<Vec<u8>, JsValue> {
        Ok(self.matcher.forced_bytes(&mut [0; MOST_FORCED]).map_err(match_failure)?.into())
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
