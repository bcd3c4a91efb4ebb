//! From a tokenizer's file to a vocabulary table. It needs an allocator, but not `std`.
//!
//! It serves the command and the npm package, and is no part of the stable interface.

#![no_std]

extern crate alloc;

mod ends;
mod json;
mod llama2c;
mod tree;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

pub use ends::usual_ends;
pub use json::{read, read_parsed};
pub use llama2c::{LLAMA2C_ENDS, is_llama2c, read_llama2c};
use picosampler::vocabulary::{self, BuildError, Vocabulary};
pub use tree::Json;

#[derive(Debug)]
pub struct Token {
    /// As the file spells it.
    pub name: String,
    /// Empty for special tokens and unused ids.
    pub bytes: Vec<u8>,
    pub is_special: bool,
}

impl<'t> From<&'t Token> for vocabulary::Token<'t> {
    fn from(token: &'t Token) -> Self {
        if token.is_special {
            Self::Special(token.name.as_bytes())
        } else {
            Self::Text(&token.bytes)
        }
    }
}

/// The table of these tokens.
pub fn table<'t>(
    tokens: impl IntoIterator<Item: Into<vocabulary::Token<'t>>>,
    ends: &[u32],
) -> Result<Vec<u8>, BuildError> {
    let tokens = Vec::from_iter(tokens.into_iter().map(Into::into));
    let count = tokens.len().try_into().or(Err(BuildError::BadSize))?;
    with_room(|storage| Vocabulary::build_named(count, |id| tokens[id as usize], ends, storage))
}

/// Builds a table in as much storage as `build` asks for.
fn with_room(
    build: impl Fn(&mut [u8]) -> Result<Vocabulary<'_>, BuildError>,
) -> Result<Vec<u8>, BuildError> {
    let mut table = match build(&mut []) {
        Err(BuildError::StorageFull { needed, .. }) => vec![0; needed],
        _ => Vec::new(),
    };
    build(&mut table)?;
    Ok(table)
}
