//! How characters are written inside a JSON string.
//!
//! Where any character may stand, so may any escape. Elsewhere each has one spelling, so that no
//! escape can smuggle in a key or a character that the schema excludes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Emitter;
use crate::graph::Expr;
use crate::reduce::shape::Count;
use crate::text::chars::Chars;

/// The characters that stand for themselves.
pub const PLAIN: &[(char, char)] = &[(' ', '!'), ('#', '['), (']', char::MAX)];
const SHORT_ESCAPES: [(char, char); 7] = [
    ('"', '"'),
    ('\\', '\\'),
    ('\u{8}', 'b'),
    ('\u{c}', 'f'),
    ('\n', 'n'),
    ('\r', 'r'),
    ('\t', 't'),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// With no quotes and no escapes.
    Bare,
    /// The inside of a JSON string, and its closing quote.
    Json,
}

impl Emitter<'_> {
    /// The word as a JSON string.
    pub fn quoted(&mut self, word: &str) -> Expr {
        let mut text = String::from('"');
        for c in word.chars() {
            match SHORT_ESCAPES.iter().find(|it| it.0 == c) {
                Some(&(_, letter)) => text.extend(['\\', letter]),
                None if c < ' ' => text += &format!("\\u{:04x}", u32::from(c)),
                None => text.push(c),
            }
        }
        text.push('"');
        self.graph.text(&text)
    }

    /// Any JSON string but the keys, if they are of the usual kind that the core has a node for.
    pub(super) fn other_key(&mut self, keys: &[&str]) -> Option<Expr> {
        let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let bytes: usize = keys.iter().map(|key| key.len() + 2).sum();
        if bytes > u16::MAX.into() || !keys.iter().all(|key| key.bytes().all(is_plain)) {
            return None;
        }
        let rest = self.run(&Chars::all(), Count::ANY, Spelling::Json);
        // None of these escapes spells a byte of a key.
        let escapes = self.escapes(&Chars::of(PLAIN).negated_if(true));
        let graph = &mut self.graph;
        let one = graph.bytes(&[([0x80, 0xBF], rest)]);
        let two = graph.bytes(&[([0x80, 0xBF], one)]);
        let first = [
            (*b" !", rest),
            (*b"\"\"", Expr::EMPTY),
            (*b"#[", rest),
            (*b"\\\\", graph.sequence(&[escapes, rest])),
            ([b']', 0x7F], rest),
            // The well-formed sequences of UTF-8.
            ([0xC2, 0xDF], one),
            ([0xE0, 0xE0], graph.bytes(&[([0xA0, 0xBF], one)])),
            ([0xE1, 0xEC], two),
            ([0xED, 0xED], graph.bytes(&[([0x80, 0x9F], one)])),
            ([0xEE, 0xEF], two),
            ([0xF0, 0xF0], graph.bytes(&[([0x90, 0xBF], two)])),
            ([0xF1, 0xF3], graph.bytes(&[([0x80, 0xBF], two)])),
            ([0xF4, 0xF4], graph.bytes(&[([0x80, 0x8F], two)])),
        ];
        let any_key = graph.bytes(&first);
        let key = graph.other_key(keys, any_key);
        Some(graph.after("\"", key))
    }

    pub(super) fn ending(&mut self, spelling: Spelling) -> Expr {
        self.graph.text(if spelling == Spelling::Json { "\"" } else { "" })
    }

    /// One of the characters.
    pub(super) fn character(&mut self, chars: &Chars, spelling: Spelling) -> Expr {
        if spelling == Spelling::Bare {
            return self.graph.class(chars);
        } else if let Some(&known) = self.characters.get(chars) {
            return known;
        }
        let plain = self.graph.class(&chars.and(&Chars::of(PLAIN)));
        let escapes = if *chars == Chars::all() { self.any_escape() } else { self.escapes(chars) };
        let escaped = self.graph.after("\\", escapes);
        let character = self.graph.choice(&[plain, escaped]);
        self.characters.insert(chars.clone(), character);
        character
    }

    fn escapes(&mut self, chars: &Chars) -> Expr {
        let short = SHORT_ESCAPES.iter().filter(|it| chars.contains(it.0.into()));
        let mut options: Vec<_> =
            short.map(|&(_, letter)| ([letter as u8; 2], Expr::EMPTY)).collect();
        let mut halves = Vec::new();
        for high in [0, 1] {
            let mut digits = Chars::default();
            for (low, digit) in (0..16).zip("0123456789abcdef".chars()) {
                if chars.contains(16 * high + low) {
                    digits.push(digit.into(), u32::from(digit) + 1);
                }
            }
            halves.push(([b'0' + high as u8; 2], self.graph.class(&digits)));
        }
        let code = self.graph.bytes(&halves);
        options.push(([b'u'; 2], self.graph.after("00", code)));
        self.graph.bytes(&options)
    }

    /// A surrogate pair is one character, and half of one is never allowed.
    fn any_escape(&mut self) -> Expr {
        let graph = &mut self.graph;
        let hex = graph.class(&Chars::of(&[('0', '9'), ('A', 'F'), ('a', 'f')]));
        let [two, three] = [2, 3].map(|count| graph.repeat(hex, count, Some(count)));
        let low = graph.bytes(&[(*b"CF", two), (*b"cf", two)]);
        let low = graph.bytes(&[(*b"DD", low), (*b"dd", low)]);
        let low = graph.after("\\u", low);
        let pair = graph.sequence(&[two, low]);
        let d = graph.bytes(&[(*b"07", two), (*b"89", pair), (*b"AB", pair), (*b"ab", pair)]);
        let others = [b"09", b"AC", b"EF", b"ac", b"ef"].map(|range| (*range, three));
        let code = graph.bytes(&[&others[..], &[(*b"DD", d), (*b"dd", d)]].concat());
        let short = b"\"/\\bfnrt".map(|letter| ([letter; 2], Expr::EMPTY));
        graph.bytes(&[&short[..], &[(*b"uu", code)]].concat())
    }
}
