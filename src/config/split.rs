//! Splits a line into words, as a shell would.

use super::error::{FlagError, Problem};

/// Stands between packed texts. UTF-8 never contains it.
pub(super) const SEPARATOR: u8 = 0xff;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quotes {
    None,
    Single,
    Double,
    /// `$'…'`
    Escaping,
}

/// Splits `line` into words as a shell would, overwriting it to make room for them.
///
/// `'…'` keeps everything. `"…"` keeps everything but `\"`, `\\`, `\$` and `` \` ``. `$'…'` also
/// reads `\n`, `\r`, `\t` and `\x00` to `\x7f`. Outside quotes, a backslash keeps the next
/// character or joins two lines. Nothing is expanded, and there are no comments.
///
/// ```
/// let mut line = *br#"-p "It's late" --stop=$'\n'"#;
/// let words = picosampler::config::split(&mut line)?;
/// assert!(words.eq(["-p", "It's late", "--stop=\n"]));
/// # Ok::<(), picosampler::config::FlagError>(())
/// ```
///
/// # Errors
///
/// If the line is not UTF-8, or ends inside quotes or in a backslash.
pub fn split(line: &mut [u8]) -> Result<impl Iterator<Item = &str> + Clone, FlagError<'static>> {
    let unreadable = |reason| Problem::Line(reason).of("");
    str::from_utf8(line).map_err(|_| unreadable("is not UTF-8; set the terminal to send that"))?;
    let (len, count) = pack(line).map_err(unreadable)?;
    let words = line.get(..len).unwrap_or_default().split(|&byte| byte == SEPARATOR);
    // Only ASCII was removed or added, so each word is still UTF-8.
    Ok(words.take(count).map(|word| str::from_utf8(word).unwrap_or_default()))
}

/// Moves the words to the front of `line`, with separators. Returns their bytes and their number.
fn pack(line: &mut [u8]) -> Result<(usize, usize), &'static str> {
    let (mut read, mut written, mut count) = (0, 0, 0);
    let (mut quotes, mut in_word) = (Quotes::None, false);
    while let Some((piece, len)) = quotes.piece(line.get(read..).unwrap_or_default())? {
        read += len;
        let byte = match piece {
            Piece::Join => continue,
            Piece::Space => in_word.then_some(SEPARATOR),
            Piece::Quote => None,
            Piece::Byte(byte) => Some(byte),
        };
        count += usize::from(piece != Piece::Space && !in_word);
        in_word = piece != Piece::Space;
        // A byte is written only after one is read, so this never overtakes the reading.
        if let (Some(byte), Some(place)) = (byte, line.get_mut(written)) {
            *place = byte;
            written += 1;
        }
    }
    Ok((written, count))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Piece {
    /// Part of a word.
    Byte(u8),
    /// Adds nothing to a word, but makes one.
    Quote,
    Space,
    /// A backslash and the end of its line.
    Join,
}

impl Quotes {
    /// What `text` starts with and how many bytes that takes, or `None` at its end.
    pub fn piece(&mut self, text: &[u8]) -> Result<Option<(Piece, usize)>, &'static str> {
        let (quotes, len) = match (*self, text) {
            (Self::None, [b'\'', ..]) => (Self::Single, 1),
            (Self::None, [b'"', ..]) => (Self::Double, 1),
            (Self::None, [b'$', b'\'', ..]) => (Self::Escaping, 2),
            (Self::Single | Self::Escaping, [b'\'', ..]) | (Self::Double, [b'"', ..]) => {
                (Self::None, 1)
            }
            _ => return self.piece_between_quotes(text),
        };
        *self = quotes;
        Ok(Some((Piece::Quote, len)))
    }

    fn piece_between_quotes(self, text: &[u8]) -> Result<Option<(Piece, usize)>, &'static str> {
        Ok(Some(match (self, text) {
            (Self::None, []) => return Ok(None),
            (Self::Double, []) => return Err("ends inside quotes; close them with \""),
            (_, []) => {
                return Err(
                    "ends inside quotes; close them with ', or put an apostrophe inside \"...\"",
                );
            }
            (Self::None | Self::Double, [b'\\', b'\n', ..]) => (Piece::Join, 2),
            (Self::None | Self::Double, [b'\\', b'\r', b'\n', ..]) => (Piece::Join, 3),
            (Self::None, [first, ..]) if first.is_ascii_whitespace() => (Piece::Space, 1),
            (Self::None, [b'\\']) => return Err("ends in a backslash; remove or double it"),
            (Self::None, [b'\\', kept, ..])
            | (Self::Double, [b'\\', kept @ (b'"' | b'\\' | b'$' | b'`'), ..]) => {
                (Piece::Byte(*kept), 2)
            }
            (Self::Escaping, [b'\\', later @ ..]) => {
                let (byte, len) = unescape(later).unwrap_or((b'\\', 0));
                (Piece::Byte(byte), len + 1)
            }
            (_, [first, ..]) => (Piece::Byte(*first), 1),
        }))
    }
}

/// The bytes of `text`, with escapes such as `\n` read as llama.cpp reads them.
pub(super) fn unescaped(text: &str) -> impl Iterator<Item = u8> {
    let mut rest = text.as_bytes();
    core::iter::from_fn(move || {
        let (&first, later) = rest.split_first()?;
        let escape = if first == b'\\' { unescape(later) } else { None };
        let (byte, len) = escape.unwrap_or((first, 0));
        rest = later.get(len..).unwrap_or_default();
        Some(byte)
    })
}

/// The ASCII byte that the text after a backslash stands for, and how much of the text says so.
fn unescape(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        [b'n', ..] => Some((b'\n', 1)),
        [b'r', ..] => Some((b'\r', 1)),
        [b't', ..] => Some((b'\t', 1)),
        [kept @ (b'\\' | b'\'' | b'"'), ..] => Some((kept, 1)),
        [b'x', high @ b'0'..=b'7', low, ..] => {
            Some(((high - b'0') << 4 | char::from(low).to_digit(16)? as u8, 3))
        }
        _ => None,
    }
}
