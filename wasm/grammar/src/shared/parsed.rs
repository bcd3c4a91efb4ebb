//! A parsed `tokenizer.json`, read where it lies in JavaScript.

use alloc::string::String;
use alloc::vec::Vec;

use picosampler_tokenizer::Json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/grammar/parsed.js")]
extern "C" {
    fn member(value: &JsValue, key: &str) -> JsValue;
    fn items(value: &JsValue) -> Option<Vec<JsValue>>;
    /// An object's keys and values, in turn.
    fn members(value: &JsValue) -> Option<Vec<JsValue>>;
    fn shown(value: &JsValue) -> String;
}

pub struct Parsed(pub JsValue);

impl Json for Parsed {
    fn get(&self, key: &str) -> Self {
        Self(member(&self.0, key))
    }

    fn is_null(&self) -> bool {
        self.0.is_null()
    }

    fn flag(&self) -> Option<bool> {
        self.0.as_bool()
    }

    fn number(&self) -> Option<u32> {
        self.0.as_f64().filter(|&number| f64::from(number as u32) == number).map(|it| it as u32)
    }

    fn text(&self) -> Option<String> {
        self.0.as_string()
    }

    fn items(&self) -> Option<Vec<Self>> {
        Some(items(&self.0)?.into_iter().map(Self).collect())
    }

    fn members(&self) -> Option<Vec<(String, Self)>> {
        let mut parts = members(&self.0)?.into_iter();
        Some(
            core::iter::from_fn(|| Some((parts.next()?.as_string()?, Self(parts.next()?))))
                .collect(),
        )
    }

    fn shown(&self) -> String {
        shown(&self.0)
    }
}
