//! Which characters a class matches, in ECMAScript and in the dialects of common validators.

use regex_syntax::ast::{ClassPerlKind, ClassSet, ClassSetItem, ClassUnicode};

use super::Flags;
use crate::error::{Fault, Outcome};
use crate::text::chars::Chars;

pub const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
pub const PAST_ASCII: &[(char, char)] = &[('\u{80}', char::MAX)];
const LINE_ENDS: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
#[rustfmt::skip]
const SPACES: &[(char, char)] = &[
    ('\t', '\r'), (' ', ' '), ('\u{a0}', '\u{a0}'), ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'), ('\u{2028}', '\u{2029}'), ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'), ('\u{3000}', '\u{3000}'), ('\u{feff}', '\u{feff}'),
];
const DISPUTED_SPACES: &[(char, char)] =
    &[('\u{1c}', '\u{1f}'), ('\u{85}', '\u{85}'), ('\u{feff}', '\u{feff}')];
/// The first of each ten decimal digits past ASCII, up to U+FFFF.
#[rustfmt::skip]
const ZEROS: &[u16] = &[
    0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xDE6,
    0xE50, 0xED0, 0xF20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90, 0x1B50,
    0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10,
];
/// These hold all the others, and leave room for the scripts that Unicode may yet add.
const HIGH_DIGITS: &[(char, char)] = &[('\u{10000}', '\u{1efff}'), ('\u{1fbf0}', '\u{1fbf9}')];

/// For `\d`, `\s`, `\w` and `.` in turn, a bit that is set to depart from ECMAScript as far as
/// Python or Rust might.
pub type Reading = u8;
pub const WIDE_WORDS: Reading = 4;
pub const READINGS: core::ops::Range<Reading> = 0..16;

pub struct Classes {
    pub flags: Flags,
    pub reading: Reading,
    /// The bits of the reading that have mattered.
    pub consulted: Reading,
}

impl Classes {
    fn departs(&mut self, bit: Reading) -> bool {
        self.consulted |= bit;
        self.reading & bit != 0
    }

    pub fn dot(&mut self) -> Chars {
        let ends = if self.departs(8) { &LINE_ENDS[..1] } else { LINE_ENDS };
        Chars::of(if self.flags.dot_matches_all { &[] } else { ends }).negated_if(true)
    }

    pub fn item(&mut self, item: &ClassSetItem) -> Outcome<Chars> {
        Ok(match item {
            ClassSetItem::Literal(literal) => self.range(literal.c, literal.c),
            ClassSetItem::Range(range) => self.range(range.start.c, range.end.c),
            ClassSetItem::Perl(class) => self.named(&class.kind).negated_if(class.negated),
            ClassSetItem::Unicode(class) => property(class)?,
            ClassSetItem::Bracketed(class) => match &class.kind {
                ClassSet::Item(item) => self.item(item)?.negated_if(class.negated),
                ClassSet::BinaryOp(_) => Chars::default(),
            },
            ClassSetItem::Union(union) => self.union(&union.items)?,
            // The respelling escapes what would make these.
            ClassSetItem::Empty(_) | ClassSetItem::Ascii(_) => Chars::default(),
        })
    }

    /// By halves, so that a long class takes no quadratic time.
    fn union(&mut self, items: &[ClassSetItem]) -> Outcome<Chars> {
        match items {
            [] => Ok(Chars::default()),
            [item] => self.item(item),
            _ => {
                let (low, high) = items.split_at(items.len() / 2);
                Ok(self.union(low)?.or(&self.union(high)?))
            }
        }
    }

    fn range(&self, first: char, last: char) -> Chars {
        let mut chars = Chars::of(&[(first, last)]);
        if self.flags.ignores_case {
            for (first, last) in chars.and(&Chars::of(&[('A', 'Z'), ('a', 'z')])).ranges() {
                chars = chars.or(&Chars::range(first ^ 0x20, last ^ 0x20));
            }
        }
        chars
    }

    fn named(&mut self, kind: &ClassPerlKind) -> Chars {
        match kind {
            ClassPerlKind::Digit if self.departs(1) => {
                let mut digits = Chars::of(&WORD[..1]);
                ZEROS.iter().for_each(|&zero| digits.push(zero.into(), u32::from(zero) + 10));
                digits.or(&Chars::of(HIGH_DIGITS))
            }
            ClassPerlKind::Digit => Chars::of(&WORD[..1]),
            ClassPerlKind::Space if self.departs(2) => {
                let (spaces, disputed) = (Chars::of(SPACES), Chars::of(DISPUTED_SPACES));
                spaces.or(&disputed).minus(&spaces.and(&disputed))
            }
            ClassPerlKind::Space => Chars::of(SPACES),
            ClassPerlKind::Word if self.departs(WIDE_WORDS) => {
                Chars::of(WORD).or(&Chars::of(PAST_ASCII))
            }
            ClassPerlKind::Word => Chars::of(WORD),
        }
    }
}

#[cfg(feature = "unicode")]
fn property(class: &ClassUnicode) -> Outcome<Chars> {
    use regex_syntax::ast::Ast;
    use regex_syntax::hir::{Class, HirKind, translate::Translator};

    let unknown = Fault::unsupported("the pattern names a Unicode property that is not known");
    let ast = Ast::class_unicode(class.clone());
    let Ok(translated) = Translator::new().translate("", &ast) else { return Err(unknown) };
    let ranges: alloc::vec::Vec<_> = match translated.kind() {
        HirKind::Class(Class::Unicode(set)) => {
            set.iter().map(|it| (it.start(), it.end())).collect()
        }
        HirKind::Literal(only) => {
            str::from_utf8(&only.0).unwrap_or_default().chars().map(|c| (c, c)).collect()
        }
        _ => return Err(unknown),
    };
    Ok(Chars::of(&ranges))
}

#[cfg(not(feature = "unicode"))]
fn property(_: &ClassUnicode) -> Outcome<Chars> {
    Err(Fault::unsupported("this build has no tables for \\p{…}; list the ranges in a class"))
}
