//! DRY's breakers as text, packed into a few bytes.

use super::error::Problem;
use super::split::{SEPARATOR, unescaped};

const CAPACITY: usize = 64;
const DEFAULTS: &[u8] = b"\n\xff:\xff\"\xff*";

/// The texts given so far, each followed by [`SEPARATOR`]; `None` stands for llama.cpp's defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Breakers(Option<heapless::Vec<u8, CAPACITY, u8>>);

impl Breakers {
    /// Adds a text, reading escapes such as `\n` as llama.cpp does. `none` clears the list.
    pub fn add(&mut self, text: &str) -> Result<(), Problem<'static>> {
        let mut packed = self.0.clone().unwrap_or_default();
        let full = |_| Problem::Full { most: CAPACITY, of: "bytes, with one more for each text" };
        if text == "none" {
            packed.clear();
        } else {
            unescaped(text).try_for_each(|byte| packed.push(byte)).map_err(full)?;
            packed.push(SEPARATOR).map_err(full)?;
        }
        self.0 = Some(packed);
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        let texts = self.0.as_deref().unwrap_or(DEFAULTS).split(|&byte| byte == SEPARATOR);
        texts.filter_map(|text| str::from_utf8(text).ok()).filter(|text| !text.is_empty())
    }
}
