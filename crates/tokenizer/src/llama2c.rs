//! llama2.c's `tokenizer.bin`. The core reads it, since chips do so too.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use picosampler::vocabulary::Vocabulary;

use crate::{Token, with_room};

/// llama2.c ends a story on the start token, and a chat's turn on the end token.
pub const LLAMA2C_ENDS: [u32; 2] = [1, 2];

/// Whether a file starts with a small length, as `tokenizer.bin` does and no text does.
pub fn is_llama2c(file: &[u8]) -> bool {
    matches!(file, [_, _, 0, 0, ..])
}

/// The tokens of a `tokenizer.bin`, by id.
pub fn read_llama2c(file: &[u8]) -> Result<Vec<Token>, String> {
    let table = with_room(|storage| Vocabulary::build_from_llama2c(file, &[], storage));
    let table = table.map_err(|error| error.to_string())?;
    let vocabulary = Vocabulary::from_trusted_bytes(&table).map_err(|error| error.to_string())?;
    let token = |id| {
        let (name, bytes) = (vocabulary.name(id), vocabulary.bytes(id).unwrap_or_default());
        let spelled = String::from_utf8_lossy(name.unwrap_or(bytes)).into();
        Token { name: spelled, bytes: bytes.into(), is_special: name.is_some() }
    };
    Ok((0..vocabulary.token_count()).map(token).collect())
}
