//! The port as a terminal: keys come in, and text goes out.

use core::{fmt, mem};

use heapless::Deque;

use crate::Port;

const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Text(u8),
    Enter,
    Erase,
    Interrupt,
    Quit,
    /// The port has no more input, ever.
    Closed,
    /// The port reported an error, such as an overrun.
    Lost,
}

/// What the bytes so far make of the next one.
#[derive(Clone, Copy)]
enum After {
    Nothing,
    CarriageReturn,
    Escape,
    /// Within the sequence that an arrow or function key sends.
    Sequence,
}

pub struct Terminal<'a, P> {
    port: &'a mut P,
    /// A person gets an echo, and CR LF at the end of a line.
    is_person: bool,
    after: After,
    typed_ahead: Deque<Key, 32>,
    is_mid_line: bool,
}

impl<'a, P: Port> Terminal<'a, P> {
    pub fn for_program(port: &'a mut P) -> Self {
        let (after, typed_ahead) = (After::Nothing, Deque::new());
        Self { port, is_person: false, after, typed_ahead, is_mid_line: false }
    }

    pub fn for_person(port: &'a mut P) -> Self {
        Self { is_person: true, ..Self::for_program(port) }
    }

    /// Waits for a key.
    pub fn key(&mut self) -> Key {
        loop {
            if let Some(key) = self.typed_ahead.pop_front().or_else(|| self.read_byte()) {
                return key;
            }
        }
    }

    /// Whether Ctrl-C has come. It discards the keys before it; without it they are kept.
    pub fn is_interrupted(&mut self) -> bool {
        while !self.typed_ahead.is_full() && self.port.read_ready().unwrap_or(false) {
            match self.read_byte() {
                Some(Key::Interrupt) => {
                    self.typed_ahead.clear();
                    return true;
                }
                // There is room, as checked above.
                Some(key) => _ = self.typed_ahead.push_back(key),
                None => {}
            }
        }
        false
    }

    /// Waits for a byte, and returns the key that it completes, if any.
    fn read_byte(&mut self) -> Option<Key> {
        let mut byte = [0];
        match self.port.read(&mut byte) {
            Ok(0) => return Some(Key::Closed),
            Ok(_) => {}
            Err(_) => return Some(Key::Lost),
        }
        let (key, after) = match (mem::replace(&mut self.after, After::Nothing), byte[0]) {
            (After::CarriageReturn, b'\n') | (After::Sequence, b'@'..=b'~') => return None,
            (After::Escape, b'[' | b'O') | (After::Sequence, b' '..=b'?') => {
                (None, After::Sequence)
            }
            (_, ESCAPE) => (None, After::Escape),
            (_, b'\r') => (Some(Key::Enter), After::CarriageReturn),
            (_, b'\n') => return Some(Key::Enter),
            (_, BACKSPACE | DELETE) => return Some(Key::Erase),
            (_, CTRL_C) => return Some(Key::Interrupt),
            (_, CTRL_D) => return Some(Key::Quit),
            (_, byte) => return Some(Key::Text(byte)),
        };
        self.after = after;
        key
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), P::Error> {
        for &byte in bytes {
            if byte == b'\n' && self.is_person {
                self.port.write_all(b"\r")?;
            }
            self.port.write_all(&[byte])?;
            self.is_mid_line = byte != b'\n';
        }
        Ok(())
    }

    pub fn echo(&mut self, bytes: &[u8]) -> Result<(), P::Error> {
        if self.is_person { self.write(bytes) } else { Ok(()) }
    }

    /// Starts a new line, unless one has just started.
    pub fn end_line(&mut self) -> Result<(), P::Error> {
        if self.is_mid_line { self.write(b"\n") } else { Ok(()) }
    }

    pub fn print(&mut self, text: fmt::Arguments) -> Result<(), P::Error> {
        let mut printer = Printer { terminal: self, outcome: Ok(()) };
        // Formatting fails only when the port does.
        _ = fmt::write(&mut printer, text);
        printer.outcome
    }

    pub fn flush(&mut self) -> Result<(), P::Error> {
        self.port.flush()
    }
}

/// Keeps the port's error, for which `fmt::Error` has no room.
struct Printer<'a, 'port, P: Port> {
    terminal: &'a mut Terminal<'port, P>,
    outcome: Result<(), P::Error>,
}

impl<P: Port> fmt::Write for Printer<'_, '_, P> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.outcome = self.terminal.write(text.as_bytes());
        self.outcome.as_ref().copied().map_err(|_| fmt::Error)
    }
}
