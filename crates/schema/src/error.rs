//! What the compiler has to say, and where in the input it applies.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;

use crate::json::{Document, NodeId};

/// Why an input was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not JSON.
    NotJson,
    /// A keyword, pattern or tool is not written as its standard asks.
    Invalid,
    /// A reference leads outside the document, to nothing, or round in a circle.
    Reference,
    /// The input is valid, but cannot be followed.
    Unsupported,
    /// The input is past a limit on size, depth or expansion.
    TooLarge,
}

/// How a grammar differs from what its input may be taken to ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// Some valid values cannot be written.
    Narrowed,
    /// A format or keyword has no meaning here, and constrains nothing.
    Ignored,
    /// No value is valid, so the grammar allows no token.
    Unsatisfiable,
}

/// A refusal.
pub type Error = Remark<ErrorKind>;
/// Something to know about a grammar that was made.
pub type Warning = Remark<WarningKind>;

/// An [`Error`] or a [`Warning`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark<K> {
    kind: K,
    pointer: String,
    message: Cow<'static, str>,
}

impl<K: Copy> Remark<K> {
    pub(crate) fn new(kind: K, pointer: String, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, pointer, message: message.into() }
    }

    /// What sort of remark this is.
    pub fn kind(&self) -> K {
        self.kind
    }

    /// The JSON pointer of the keyword or schema, such as `/properties/age/multipleOf`. It is empty
    /// for the input as a whole.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What is the matter, without the pointer.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl<K> fmt::Display for Remark<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A pointer is made of the input's keys, which must not steer a terminal.
        for c in self.pointer.chars() {
            fmt::Write::write_char(f, if c.is_control() { '\u{fffd}' } else { c })?;
        }
        f.write_str(if self.pointer.is_empty() { "" } else { ": " })?;
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

pub(crate) type Outcome<T> = Result<T, Fault>;

/// An [`Error`] on its way up, which learns its place from the first caller that knows one.
/// It is boxed, since the code of every `?` moves it.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    node: Option<NodeId>,
    message: Cow<'static, str>,
}

impl Fault {
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { kind, node: None, message: message.into() }))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn invalid(message: &'static str) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn unsupported(message: &'static str) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub fn at(mut self, node: NodeId) -> Self {
        self.0.node.get_or_insert(node);
        self
    }

    pub fn within(self, document: &Document<'_>) -> Error {
        let pointer = self.0.node.map(|node| document.pointer(node)).unwrap_or_default();
        Error::new(self.0.kind, pointer, self.0.message)
    }
}

/// Where the grammar departs from a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Departure {
    UnknownFormat,
    ForeignKeyword,
    BesideReference,
    Negation,
    Repetitions,
    WordCharacters,
    Length,
    Multiples,
    DecimalMultiples,
    LargeNumbers,
    UniqueItems,
    UniqueInOrder,
    CountedKeys,
    Combinations,
    Unevaluated,
}

impl Departure {
    pub fn kind(self) -> WarningKind {
        match self {
            Self::UnknownFormat | Self::ForeignKeyword | Self::BesideReference => {
                WarningKind::Ignored
            }
            _ => WarningKind::Narrowed,
        }
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::UnknownFormat => "this format is unknown, and is ignored",
            Self::ForeignKeyword => "the draft in $schema lacks this keyword, so it is ignored",
            Self::BesideReference => "before draft 2019-09, a keyword beside $ref is ignored",
            Self::Negation => "values that only this keyword would fail are left out",
            Self::Repetitions => "the pattern is too large in full, so its counts are lowered",
            Self::WordCharacters => {
                "validators differ on \\W and \\b past ASCII, which is left out"
            }
            Self::Length => "the longest strings of this pattern or format are left out",
            Self::Multiples => "only the 1000 multiples nearest to zero are allowed",
            Self::DecimalMultiples => {
                "only some multiples are allowed, as validators that divide floats fail others; \
                 turn on decimal multiples to allow all"
            }
            Self::LargeNumbers => "numbers of over 15 digits that rounding could fail are left out",
            Self::UniqueItems => "to be unique, items must differ in type or in how they end",
            Self::UniqueInOrder => "to be unique, items must come in the schema's order",
            Self::CountedKeys => "undeclared keys count to minProperties only if they end apart",
            Self::Combinations => "some values that meet several conditions at once are left out",
            Self::Unevaluated => "what only contains or a long anyOf evaluates may be left out",
        }
    }
}
