//! Respells an ECMAScript pattern so that regex-syntax, whose dialect is Rust's, reads it rightly.

use alloc::format;
use alloc::string::String;

use crate::error::{Fault, Outcome};

/// regex-syntax has no lookahead, so each becomes a group whose name starts with one of these.
pub const AHEAD: char = 'y';
pub const NOT_AHEAD: char = 'n';

const NOTHING: &str = r"[^\s\S]";
const SURROGATES: core::ops::Range<u32> = 0xD800..0xE000;

enum Atom<'p> {
    Code(u32),
    /// An escape that both dialects spell alike.
    Shared(&'p str),
}

pub struct Respelling<'p> {
    rest: &'p str,
    pub text: String,
    /// The highest code point that the pattern names, by itself or through a property.
    pub highest: u32,
    /// Whether it has a `\u{…}`, which is a count of the letter u unless the `u` flag is set.
    pub has_braced_code: bool,
}

impl<'p> Respelling<'p> {
    pub fn of(pattern: &'p str) -> Outcome<Self> {
        let mut this =
            Self { rest: pattern, text: String::new(), highest: 0, has_braced_code: false };
        while let Some(c) = this.rest.chars().next() {
            if this.eat("[") {
                this.class()?;
            } else if this.eat("(?") {
                this.group()?;
            } else if let Some(length) = this.counts()? {
                this.copy(length);
            } else if "^$.|()*+?".contains(c) {
                this.copy(1);
            } else {
                match this.atom(false)? {
                    Atom::Code(code) if SURROGATES.contains(&code) => this.text.push_str(NOTHING),
                    Atom::Code(code) => this.text += &format!("\\x{{{code:x}}}"),
                    Atom::Shared(escape) => this.text.push_str(escape),
                }
            }
        }
        Ok(this)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn copy(&mut self, length: usize) {
        self.text.push_str(&self.rest[..length]);
        self.rest = &self.rest[length..];
    }

    fn next(&mut self) -> Outcome<char> {
        let c = self.rest.chars().next().ok_or(Fault::invalid("the pattern ends too soon"))?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    /// The length of a `{2,5}` that starts here. Any other brace stands for itself.
    fn counts(&self) -> Outcome<Option<usize>> {
        let Some(inside) = self.rest.strip_prefix('{') else { return Ok(None) };
        let length = inside.bytes().take_while(|it| matches!(it, b'0'..=b'9' | b',')).count();
        if length == 0 || !inside[length..].starts_with('}') {
            return Ok(None);
        } else if inside.starts_with(',') {
            return Err(Fault::invalid("dialects differ on {,n}; write {0,n}"));
        }
        Ok(Some(length + 2))
    }

    fn group(&mut self) -> Outcome<()> {
        for (start, name) in [("=", AHEAD), ("!", NOT_AHEAD)] {
            if self.eat(start) {
                self.text += &format!("(?<{name}{}>", self.rest.len());
                return Ok(());
            }
        }
        if self.eat("<=") || self.eat("<!") {
            return Err(Fault::unsupported("lookbehind is not supported; write it as a lookahead"));
        } else if self.eat("<") || self.eat("P<") {
            while self.next()? != '>' {}
        } else if !self.eat(":") {
            return Err(Fault::unsupported("flags inside a pattern are not supported"));
        }
        self.text.push('(');
        Ok(())
    }

    fn class(&mut self) -> Outcome<()> {
        let sign = if self.eat("^") { "^" } else { "" };
        let mut items = String::new();
        let mut write = |atom: Atom<'_>, last: Option<u32>| match atom {
            Atom::Shared(escape) => items.push_str(escape),
            Atom::Code(first) => {
                let last = last.unwrap_or(first);
                let [has_first, has_last] = [first, last].map(|it| !SURROGATES.contains(&it));
                if has_first || has_last {
                    let first = if has_first { first } else { SURROGATES.end };
                    let last = if has_last { last } else { SURROGATES.start - 1 };
                    items += &format!("\\x{{{first:x}}}-\\x{{{last:x}}}");
                }
            }
        };
        while !self.eat("]") {
            let first = self.atom(true)?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                write(first, None);
                continue;
            }
            match (first, self.atom(true)?) {
                (first @ Atom::Code(_), Atom::Code(last)) => write(first, Some(last)),
                (first, last) => {
                    [first, Atom::Code('-'.into()), last]
                        .into_iter()
                        .for_each(|it| write(it, None));
                }
            }
        }
        self.text += &format!("[{sign}{}]", if items.is_empty() { NOTHING } else { &items });
        Ok(())
    }

    fn atom(&mut self, is_in_class: bool) -> Outcome<Atom<'p>> {
        let start = self.rest;
        let shared = |rest: &str| Ok(Atom::Shared(&start[..start.len() - rest.len()]));
        let is_escaped = self.eat("\\");
        let code = match self.next()? {
            c if !is_escaped || !c.is_ascii_alphanumeric() => c.into(),
            'b' if is_in_class => 8,
            'b' | 'B' | 'd' | 'D' | 's' | 'S' | 'w' | 'W' => return shared(self.rest),
            'p' | 'P' if self.eat("{") => {
                while self.next()? != '}' {}
                self.highest = char::MAX.into();
                return shared(self.rest);
            }
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => 0,
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                u32::from(self.next()?) % 32
            }
            'x' => self.hex(2)?,
            'u' => self.unicode()?,
            '0'..='9' | 'k' => return Err(Fault::unsupported("backreferences are not supported")),
            _ => return Err(Fault::invalid("the pattern has an escape that ECMAScript lacks")),
        };
        self.highest = self.highest.max(code);
        Ok(Atom::Code(code))
    }

    fn unicode(&mut self) -> Outcome<u32> {
        if self.eat("{") {
            let code = self.hex(self.rest.find('}').unwrap_or(0))?;
            self.has_braced_code = self.eat("}");
            return Ok(code);
        }
        let (high, after) = (self.hex(4)?, self.rest);
        if (0xD800..0xDC00).contains(&high)
            && self.eat("\\u")
            && let Ok(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Ok(0x1_0000 + ((high - 0xD800) << 10) + (low - 0xDC00));
        }
        self.rest = after;
        Ok(high)
    }

    fn hex(&mut self, length: usize) -> Outcome<u32> {
        let digits = self.rest.get(..length).filter(|digits| !digits.starts_with('+'));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let code = code.ok_or(Fault::invalid("an escape in the pattern lacks its hex digits"))?;
        self.rest = &self.rest[length..];
        Ok(code)
    }
}
