//! A stop matcher that owns its stops, and the text that it holds back.

use std::mem;

use picosampler::stop::{Progress, Stop, StopMatcher};
use picosampler::vocabulary::Vocabulary;
use wasm_bindgen::prelude::*;

use crate::keeper::Keeper;
use crate::refuse;
use crate::vocabulary::Table;

/// No sequence holds this id.
const NO_TOKEN: u32 = u32::MAX;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Watcher {
    matcher: StopMatcher<'static>,
    vocabulary: Vocabulary<'static>,
    held: Vec<u8>,
    stop: Option<Stop>,
    _keeper: Keeper,
}

impl Watcher {
    /// Adds the bytes that the matcher has just been told of, and gives up those that it lets go.
    fn release(&mut self, progress: Progress, bytes: &[u8]) -> Vec<u8> {
        if self.stop.is_some() {
            return Vec::new();
        }
        self.stop = progress.stop;
        self.held.extend(bytes);
        let held = self.held.split_off(self.held.len().saturating_sub(progress.hold));
        mem::replace(&mut self.held, if self.stop.is_some() { Vec::new() } else { held })
    }
}

#[wasm_bindgen]
impl Watcher {
    /// `tokens` holds the sequences end to end, and `lengths` their lengths.
    pub fn create(
        table: &Table,
        strings: Vec<String>,
        tokens: Vec<u32>,
        lengths: &[u32],
    ) -> Result<Watcher, JsValue> {
        let mut keeper = table.keeper.clone();
        // SAFETY: the keeper goes wherever the matcher does.
        let (strings, sequences) = unsafe {
            let strings = keeper.keep(strings).iter().map(String::as_str).collect();
            let mut tokens = keeper.keep(tokens);
            let next = |&length: &u32| tokens.split_off(..length as usize).unwrap_or_default();
            (keeper.keep(strings), keeper.keep(lengths.iter().map(next).collect()))
        };
        let matcher = StopMatcher::new(strings, sequences).map_err(refuse("stops"))?;
        let vocabulary = table.vocabulary;
        Ok(Self { matcher, vocabulary, held: Vec::new(), stop: None, _keeper: keeper })
    }

    /// Adds a token, and returns the bytes that may now be shown.
    pub fn push(&mut self, token: u32) -> Vec<u8> {
        let progress = self.matcher.push_token(self.vocabulary, token);
        self.release(progress, self.vocabulary.bytes(token).unwrap_or_default())
    }

    /// Gives up what is held back.
    pub fn flush(&mut self) -> Vec<u8> {
        mem::take(&mut self.held)
    }

    /// What comes before the first stop string in a whole text.
    pub fn cut(&self, text: &str) -> Vec<u8> {
        let mut fresh = self.clone();
        fresh.reset();
        let progress = fresh.matcher.push(NO_TOKEN, text.as_bytes());
        [fresh.release(progress, text.as_bytes()), fresh.flush()].concat()
    }

    pub fn matched_string(&self) -> Option<usize> {
        if let Some(Stop::String(index)) = self.stop { Some(index) } else { None }
    }

    pub fn matched_sequence(&self) -> Option<usize> {
        if let Some(Stop::Sequence(index)) = self.stop { Some(index) } else { None }
    }

    pub fn reset(&mut self) {
        self.matcher.reset();
        (self.held, self.stop) = (Vec::new(), None);
    }

    pub fn twin(&self) -> Watcher {
        self.clone()
    }
}
