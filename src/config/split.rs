//! Splits a line into words, as a shell would.

use super::error::{Error, Problem};

/// Stands between packed texts. UTF-8 never contains it.
pub(super) const SEPARATOR: u8 = 0xff;

#[derive(Clone, Copy, PartialEq)]
enum Quotes {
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
/// # Ok::<(), picosampler::config::Error>(())
/// ```
///
/// # Errors
///
/// If the line is not UTF-8, or ends inside quotes or in a backslash.
pub fn split(line: &mut [u8]) -> Result<impl Iterator<Item = &str> + Clone, Error<'static>> {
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
    while let Some(rest @ [first, later @ ..]) = line.get(read..) {
        let mut is_text = true;
        let (byte, len) = match (quotes, rest) {
            (Quotes::None | Quotes::Double, [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..]) => {
                read += if later.starts_with(b"\r") { 3 } else { 2 };
                continue;
            }
            (Quotes::None, _) if first.is_ascii_whitespace() => {
                is_text = false;
                (in_word.then_some(SEPARATOR), 1)
            }
            (Quotes::None, [b'\\']) => return Err("ends in a backslash; remove or double it"),
            (Quotes::None, [b'\\', kept, ..])
            | (Quotes::Double, [b'\\', kept @ (b'"' | b'\\' | b'$' | b'`'), ..]) => {
                (Some(*kept), 2)
            }
            (Quotes::Escaping, [b'\\', ..]) => {
                unescape(later).map_or((Some(b'\\'), 1), |(byte, len)| (Some(byte), len + 1))
            }
            (Quotes::None, [b'\'' | b'"', ..] | [b'$', b'\'', ..]) => {
                quotes = match first {
                    b'\'' => Quotes::Single,
                    b'"' => Quotes::Double,
                    _ => Quotes::Escaping,
                };
                (None, if quotes == Quotes::Escaping { 2 } else { 1 })
            }
            (Quotes::Single | Quotes::Escaping, [b'\'', ..]) | (Quotes::Double, [b'"', ..]) => {
                quotes = Quotes::None;
                (None, 1)
            }
            _ => (Some(*first), 1),
        };
        count += usize::from(is_text && !in_word);
        in_word = is_text;
        read += len;
        // A byte is written only after one is read, so this never overtakes the reading.
        if let (Some(byte), Some(place)) = (byte, line.get_mut(written)) {
            *place = byte;
            written += 1;
        }
    }
    match quotes {
        Quotes::None => Ok((written, count)),
        Quotes::Double => Err("ends inside quotes; close them with \""),
        _ => Err("ends inside quotes; close them with ', or put an apostrophe inside \"...\""),
    }
}

/// The ASCII byte that the text after a backslash stands for, and how much of the text says so.
pub(super) fn unescape(text: &[u8]) -> Option<(u8, usize)> {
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
