//! Reading and editing a line.

use core::fmt;

use crate::{
    Port,
    terminal::{Key, Terminal},
};

/// Why a line did not arrive whole. No part of such a line is obeyed.
#[derive(Clone, Copy, Debug)]
pub enum Unreadable {
    /// It has more bytes than this.
    LongerThan(usize),
    /// The port reported an error.
    Damaged,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LongerThan(most) => write!(
                f,
                "the line, with any grammar in it, is longer than {most} bytes; shorten it"
            ),
            Self::Damaged => f.write_str("the serial port lost part of the line; send it again"),
        }
    }
}

/// A line without its ending, and the memory that it leaves.
pub struct Line<'a> {
    pub text: &'a mut [u8],
    pub spare: &'a mut [u8],
}

/// The next line, or `None` when the session is over. Ctrl-C gives an empty line.
pub fn read<'a, P: Port>(
    memory: &'a mut [u8],
    terminal: &mut Terminal<P>,
) -> Result<Option<Result<Line<'a>, Unreadable>>, P::Error> {
    let (mut len, mut fault) = (0, None);
    loop {
        match terminal.key() {
            Key::Quit if len > 0 => {}
            Key::Quit | Key::Closed => return terminal.echo(b"\n").map(|()| None),
            Key::Enter => break,
            Key::Interrupt => {
                (len, fault) = (0, None);
                break;
            }
            Key::Lost => fault = Some(Unreadable::Damaged),
            _ if fault.is_some() => {}
            Key::Erase if len == 0 => {}
            Key::Erase => {
                len -= last_character_len(&memory[..len]);
                terminal.echo(b"\x08 \x08")?;
            }
            Key::Text(_) if len == memory.len() => fault = Some(Unreadable::LongerThan(len)),
            Key::Text(byte) => {
                memory[len] = byte;
                len += 1;
                // A control character would act on the screen.
                terminal.echo(&[byte.max(b' ')])?;
            }
        }
    }
    terminal.echo(b"\n")?;
    let (text, spare) = memory.split_at_mut(len);
    Ok(Some(fault.map_or(Ok(Line { text, spare }), Err)))
}

/// A last byte that is not UTF-8 counts as a character.
fn last_character_len(text: &[u8]) -> usize {
    let whole = text.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
    whole.and_then(|chunk| chunk.valid().chars().next_back()).map_or(1, char::len_utf8)
}
