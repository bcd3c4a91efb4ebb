//! The lexical parts of GBNF: blanks, names, characters and counts.

use super::error::{Cause, Fault};
use crate::grammar::Grammar;

/// The least and the most rounds of a repetition.
pub(super) type Counts = (u16, Option<u32>);

/// A place in text that is known to be UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    pub text: &'t [u8],
    pub at: usize,
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t [u8], at: usize) -> Self {
        Self { text, at }
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub fn looks_at(&self, expected: &[u8]) -> bool {
        self.text.get(self.at..).is_some_and(|rest| rest.starts_with(expected))
    }

    pub fn take(&mut self, expected: u8) -> bool {
        let found = self.peek() == Some(expected);
        self.at += usize::from(found);
        found
    }

    pub fn take_while(&mut self, wanted: fn(u8) -> bool) -> &'t [u8] {
        let start = self.at;
        while self.peek().is_some_and(wanted) {
            self.at += 1;
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn fault(&self, cause: Cause) -> Fault {
        Fault(cause, self.at)
    }

    pub fn skip_blanks(&mut self, line_ends_too: bool) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\r' | b'\n') if line_ends_too => self.at += 1,
                Some(b'#') => _ = self.take_while(|byte| byte != b'\r' && byte != b'\n'),
                _ => return,
            }
        }
    }

    /// Passes a name, which may be empty.
    pub fn name(&mut self) -> Result<&'t [u8], Fault> {
        let name = self.take_while(is_name_byte);
        match self.peek() {
            Some(b'_') => Err(self.fault(Cause::UnderscoreInName)),
            _ => Ok(name),
        }
    }

    /// A character of a literal or class. `unclosed` is the fault if the text ends first.
    pub fn character(&mut self, unclosed: Fault) -> Result<u32, Fault> {
        let bad_escape = self.fault(Cause::BadEscape);
        let lead = self.peek().ok_or(unclosed)?;
        self.at += 1;
        match lead {
            b'\\' => self.escape().ok_or(bad_escape),
            0..=0x7F => Ok(lead.into()),
            _ => {
                let tail = self.take_while(|byte| byte & 0xC0 == 0x80);
                let bits = u32::from(lead) & 0x7F >> lead.leading_ones();
                Ok(tail.iter().fold(bits, |code, byte| code << 6 | u32::from(byte & 0x3F)))
            }
        }
    }

    fn escape(&mut self) -> Option<u32> {
        let letter = self.peek()?;
        self.at += 1;
        let digits = match letter {
            b't' => return Some('\t'.into()),
            b'r' => return Some('\r'.into()),
            b'n' => return Some('\n'.into()),
            b'\\' | b'"' | b'[' | b']' | b'-' => return Some(letter.into()),
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            _ => return None,
        };
        let mut code = 0;
        for _ in 0..digits {
            code = code << 4 | char::from(self.peek()?).to_digit(16)?;
            self.at += 1;
        }
        Some(code)
    }

    /// A decimal number, which saturates.
    pub fn number(&mut self) -> Option<u32> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let append =
            |sum: u32, digit: &u8| sum.saturating_mul(10).saturating_add((digit & 15).into());
        (!digits.is_empty()).then(|| digits.iter().fold(0, append))
    }

    /// The counts of the repetition that starts here, if one does.
    pub fn repetition(&mut self, nested: bool) -> Result<Option<Counts>, Fault> {
        let counts = if self.take(b'*') {
            (0, None)
        } else if self.take(b'+') {
            (1, None)
        } else if self.take(b'?') {
            (0, Some(1))
        } else if self.take(b'{') {
            self.counts_in_braces(nested)?
        } else {
            return Ok(None);
        };
        Ok(Some(counts))
    }

    fn counts_in_braces(&mut self, nested: bool) -> Result<Counts, Fault> {
        let start = self.at;
        self.skip_blanks(nested);
        let too_large = self.fault(Cause::CountTooLarge);
        let min = self.count(nested).ok_or(self.fault(Cause::BadCount))?;
        if min > Grammar::MAX_COUNT.into() {
            return Err(too_large);
        }
        let max = if self.take(b',') { self.count(nested) } else { Some(min) };
        if !self.take(b'}') {
            Err(self.fault(Cause::BadCount))
        } else if max.is_some_and(|max| min > max) {
            Err(Fault(Cause::CountsReversed, start))
        } else {
            Ok((min as u16, max))
        }
    }

    fn count(&mut self, nested: bool) -> Option<u32> {
        self.skip_blanks(nested);
        let count = self.number();
        self.skip_blanks(nested);
        count
    }
}
