//! A model's tokens.

use core::ffi::{c_char, c_void};

use picosampler::vocabulary::{TableError, Token, Vocabulary};

use crate::fault::{Fault, Noted, Status};
use crate::object::{self, Cell, Kind};
use crate::pointer;

pub const PICOSAMPLER_TABLE_WORDS_: usize = 24;

/// Each token's bytes, and which tokens end a text. It keeps its table, and any number of samplers
/// and threads may share it.
#[repr(C)]
pub struct VocabularyCell {
    opaque: u64,
}

impl Cell for VocabularyCell {
    type Body = Vocabulary<'static>;
    const KIND: Kind = Kind::Vocabulary;
    const WORDS: usize = PICOSAMPLER_TABLE_WORDS_;
}

/// The token's bytes are a name such as `<|im_end|>`, and no part of the text.
pub const PICOSAMPLER_TOKEN_SPECIAL: u32 = 1;

/// One token, for picosampler_vocabulary_from_tokens.
#[repr(C)]
pub struct TokenEntry {
    bytes: *const c_char,
    length: usize,
    /// 0 or PICOSAMPLER_TOKEN_SPECIAL.
    flags: u32,
}

/// Sets up a vocabulary from the table that `picosampler vocabulary` wrote, and checks all of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_load(
    vocabulary: *mut VocabularyCell,
    size: usize,
    table: *const c_void,
    table_size: usize,
) -> Status {
    load(vocabulary, size, (table, table_size), Vocabulary::from_bytes)
}

/// The same for a table that is part of the firmware: it reads only the header. Damage further in
/// can give wrong tokens, but no crash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_load_trusted(
    vocabulary: *mut VocabularyCell,
    size: usize,
    table: *const c_void,
    table_size: usize,
) -> Status {
    load(vocabulary, size, (table, table_size), Vocabulary::from_trusted_bytes)
}

unsafe fn load(
    vocabulary: *mut VocabularyCell,
    size: usize,
    (table, table_size): (*const c_void, usize),
    open: impl FnOnce(&'static [u8]) -> Result<Vocabulary<'static>, TableError>,
) -> Status {
    object::set_up(vocabulary, size, |note| {
        open(pointer::slice(table.cast(), table_size)?).noted(note)
    })
}

/// Sets up a vocabulary from the bytes of llama2.c's tokenizer.bin; tokens 1 and 2 end a text.
/// It keeps `storage`, for which the file's size and 256 bytes are enough, and not the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_from_llama2c(
    vocabulary: *mut VocabularyCell,
    size: usize,
    file: *const c_void,
    file_size: usize,
    storage: *mut c_void,
    storage_size: usize,
) -> Status {
    object::set_up(vocabulary, size, |note| {
        let file = pointer::slice(file.cast(), file_size)?;
        let storage = pointer::storage(storage.cast(), storage_size, file)?;
        Vocabulary::build_from_llama2c(file, &[1, 2], storage).noted(note)
    })
}

/// Sets up a vocabulary from its tokens in order, and the ids of those that end a text. It keeps
/// only `storage`, for which their bytes, 8 more for each and 256 are enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_from_tokens(
    vocabulary: *mut VocabularyCell,
    size: usize,
    tokens: *const TokenEntry,
    count: usize,
    ends: *const u32,
    end_count: usize,
    storage: *mut c_void,
    storage_size: usize,
) -> Status {
    object::set_up(vocabulary, size, |note| {
        let (tokens, ends) = (pointer::slice(tokens, count)?, pointer::slice(ends, end_count)?);
        let bytes = |token: &TokenEntry| pointer::slice(token.bytes.cast::<u8>(), token.length);
        for token in tokens {
            if token.flags & !PICOSAMPLER_TOKEN_SPECIAL != 0 {
                return Err(Fault::Flags);
            }
            pointer::storage(storage.cast(), storage_size, bytes(token)?)?;
        }
        let token_of = |id: u32| match tokens.get(id as usize) {
            Some(token) if token.flags == PICOSAMPLER_TOKEN_SPECIAL => {
                Token::Special(bytes(token).unwrap_or_default())
            }
            token => Token::Text(token.and_then(|token| bytes(token).ok()).unwrap_or_default()),
        };
        let storage = pointer::slice_mut(storage.cast(), storage_size)?;
        Vocabulary::build_named(count.try_into().unwrap_or(u32::MAX), token_of, ends, storage)
            .noted(note)
    })
}

/// Gives the number of tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_count(
    vocabulary: *const VocabularyCell,
    count: *mut usize,
) -> Status {
    object::status_of(|| {
        pointer::out(count)?.write(object::read(vocabulary)?.token_count() as usize);
        Ok(())
    })
}

/// Gives a token's bytes, where they lie in the table and with no 0 after them. A special token
/// has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_bytes(
    vocabulary: *const VocabularyCell,
    token: u32,
    bytes: *mut *const c_char,
    length: *mut usize,
) -> Status {
    object::status_of(|| {
        let (bytes, length) = (pointer::out(bytes)?, pointer::out(length)?);
        let found = object::read(vocabulary)?.bytes(token).ok_or(Fault::Outside)?;
        // C must not be given the made-up address of an empty slice. Nor `c""`, which would link
        // the section that all messages share.
        bytes.write(if found.is_empty() { vocabulary.cast() } else { found.as_ptr().cast() });
        length.write(found.len());
        Ok(())
    })
}

/// Says whether a token ends a text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_vocabulary_is_end(
    vocabulary: *const VocabularyCell,
    token: u32,
    is_end: *mut bool,
) -> Status {
    object::status_of(|| {
        pointer::out(is_end)?.write(object::read(vocabulary)?.is_end(token));
        Ok(())
    })
}
