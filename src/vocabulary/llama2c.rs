//! llama2.c's `tokenizer.bin`: the longest token's length, then each token's score, length and bytes.

use super::{BuildError, Token, Vocabulary, v2};

/// The first ids are unknown, start and end. The file holds their names, between line ends.
const SPECIAL_TOKENS: usize = 3;

impl<'a> Vocabulary<'a> {
    /// Makes a table from the bytes of llama2.c's `tokenizer.bin`, as [`build`](Self::build) does.
    ///
    /// llama2.c ends a story on the start token and a chat's turn on the end token, so the usual
    /// `end_tokens` are `&[1, 2]`. The table is a little over half the size of the file.
    ///
    /// # Errors
    /// If the file is cut short or of another kind, and as [`build`](Self::build).
    pub fn build_from_llama2c(
        file: &[u8],
        end_tokens: &[u32],
        storage: &'a mut [u8],
    ) -> Result<Self, BuildError> {
        read(file, &mut |_| ())?;
        v2::write(&|add| _ = read(file, add), end_tokens, storage)
    }
}

fn read(file: &[u8], add: &mut dyn FnMut(Token<'_>)) -> Result<(), BuildError> {
    let mut rest = file;
    let longest = take_word(&mut rest).filter(|&longest| longest <= Vocabulary::MAX_TOKEN_BYTES);
    let longest = longest.ok_or(BuildError::NotLlama2c(0))?;
    let mut id = 0;
    while !rest.is_empty() || id < SPECIAL_TOKENS {
        let fault = BuildError::NotLlama2c(file.len() - rest.len());
        let text = take_text(&mut rest, longest).ok_or(fault)?;
        if id < SPECIAL_TOKENS {
            // Forks for other models keep the layout, but have their special tokens elsewhere.
            let name @ [b'<', .., b'>'] = text.trim_ascii() else { return Err(fault) };
            add(Token::Special(name));
        } else if let Some(byte) = raw_byte(text) {
            add(Token::Text(&[byte]));
        } else {
            add(Token::Text(text));
        }
        id += 1;
    }
    Ok(())
}

fn take_word(rest: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) as usize)
}

fn take_text<'f>(rest: &mut &'f [u8], longest: usize) -> Option<&'f [u8]> {
    let (_score, length) = (take_word(rest)?, take_word(rest)?);
    rest.split_off(..length).filter(|_| length <= longest)
}

/// The byte that a text like `<0x0A>` stands for.
fn raw_byte(text: &[u8]) -> Option<u8> {
    let [b'<', b'0', b'x', high, low, b'>'] = *text else { return None };
    let digit = |digit| char::from(digit).to_digit(16);
    Some((digit(high)? << 4 | digit(low)?) as u8)
}
