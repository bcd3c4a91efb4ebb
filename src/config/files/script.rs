//! Splits a pasted command or a script into commands and their words.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use super::ConfigError;
use super::programs::is_program;
use crate::config::split::{Piece, Quotes};

#[derive(Clone)]
pub(super) struct Word {
    pub text: String,
    /// Whether a shell would put something in place of a part of it, as of `$HEAT`.
    pub has_variable: bool,
}

pub(super) fn with_plain_line_ends(text: &str) -> String {
    let mut lines = text.split('\r');
    let mut plain = String::from(lines.next().unwrap_or_default());
    lines.for_each(|line| plain.extend(["\n", line.strip_prefix('\n').unwrap_or(line)]));
    plain
}

/// Quoting is [`split`](crate::config::split())'s. This adds comments, the ends of commands, and the
/// line continuations of Windows.
pub(super) fn commands(text: &str) -> Result<Vec<Vec<Word>>, ConfigError> {
    if text.as_bytes().windows(2).any(|pair| pair == b"\x1b[") {
        return Err(ConfigError::new("it has a terminal's colour codes; save it without them"));
    }
    let text = with_plain_line_ends(text);
    let (mut rest, mut quotes) = (text.as_bytes(), Quotes::None);
    let mut script = Script::default();
    loop {
        if quotes == Quotes::None
            && let Some(later) = script.skip_syntax(rest)
        {
            rest = later;
            continue;
        }
        if let (Quotes::None | Quotes::Double, [b'$', next, ..]) = (quotes, rest) {
            script.has_variable |= next.is_ascii_alphanumeric() || b"_{(@*".contains(next);
        }
        let piece = quotes.piece(rest);
        let piece = piece.map_err(|reason| ConfigError::new(format!("the command {reason}")))?;
        let Some((piece, len)) = piece else { break };
        rest = rest.get(len..).unwrap_or_default();
        match piece {
            Piece::Byte(byte) => script.word.get_or_insert_default().push(byte),
            Piece::Quote => _ = script.word.get_or_insert_default(),
            Piece::Space => script.end_word(),
            Piece::Join => {}
        }
    }
    script.end_command();
    Ok(script.commands)
}

#[derive(Default)]
struct Script {
    commands: Vec<Vec<Word>>,
    words: Vec<Word>,
    word: Option<Vec<u8>>,
    has_variable: bool,
}

impl Script {
    /// If unquoted `text` starts with something that is no part of a word, returns what follows.
    fn skip_syntax<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let is_between_words = self.word.is_none();
        let is_first = is_between_words && self.words.is_empty();
        let ends_word = |later: &[u8]| later.first().is_none_or(u8::is_ascii_whitespace);
        match text {
            // A no-break or zero-width space from a web page, or a joined file's byte-order mark.
            [0xc2, 0xa0, later @ ..]
            | [0xe2, 0x80, 0x8b, later @ ..]
            | [0xef, 0xbb, 0xbf, later @ ..] => {
                self.end_word();
                Some(later)
            }
            // An item of a list, in YAML or Markdown.
            [b'-', b' ', later @ ..] if is_first => Some(later),
            [b'#', ..] if is_between_words => Some(from_line_end(text)),
            [b':', b':', ..] | [b'r' | b'R', b'e' | b'E', b'm' | b'M', b' ', ..] if is_first => {
                Some(from_line_end(text))
            }
            // A shell would trip over blanks or a comment after these, but the intent is plain.
            [b'\\' | b'^' | b'`', later @ ..] if is_between_words || later.is_empty() => {
                let blanks = later.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
                match later.get(blanks..)? {
                    [b'#', ..] if blanks == 0 => None,
                    end @ ([] | [b'\n' | b'#', ..]) => {
                        Some(from_line_end(end).get(1..).unwrap_or_default())
                    }
                    _ => None,
                }
            }
            // Only before a blank or llama.cpp, as `top_k;temp` and `<|end|>` are often left unquoted.
            [b'&', b'&', later @ ..]
            | [b'|', b'|', later @ ..]
            | [b'|' | b'&' | b';', later @ ..]
                if ends_word(later) || starts_with_program(later) =>
            {
                self.end_command();
                Some(later)
            }
            [b'\n', later @ ..] => {
                self.end_command();
                Some(later)
            }
            _ => None,
        }
    }

    fn end_word(&mut self) {
        // Only ASCII was removed or added, so it is still UTF-8.
        let text = self.word.take().and_then(|word| String::from_utf8(word).ok());
        let has_variable = mem::take(&mut self.has_variable);
        self.words.extend(text.map(|text| Word { text, has_variable }));
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(mem::take(&mut self.words));
        }
    }
}

fn starts_with_program(text: &[u8]) -> bool {
    let mut words = text.split(|byte| byte.is_ascii_whitespace() || b";&|".contains(byte));
    words.next().and_then(|word| str::from_utf8(word).ok()).is_some_and(is_program)
}

fn from_line_end(text: &[u8]) -> &[u8] {
    text.iter().position(|&byte| byte == b'\n').and_then(|end| text.get(end..)).unwrap_or_default()
}
