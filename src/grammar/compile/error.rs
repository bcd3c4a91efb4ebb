//! What is wrong with a grammar's text, and where.

use core::fmt;

/// Why a grammar did not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct CompileError {
    /// What is wrong.
    pub cause: Cause,
    /// The line, from 1. LF, CR and CRLF each end one.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The same place, in bytes from the start of the text.
    pub offset: usize,
}

/// What stopped a grammar from compiling. All but `StorageFull` are faults of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cause {
    /// The storage lent to the compiler is too small.
    StorageFull,
    /// The text is over 1 MiB, or compiles to more than 65,535 nodes.
    TooLarge,
    /// Never given: groups nest as deep as the storage allows.
    TooDeep,
    /// The text is not UTF-8.
    NotUtf8,
    /// A line starts with something other than a rule's name.
    ExpectedRule,
    /// A rule's name is not followed by `::=`.
    ExpectedDefinition,
    /// A name holds `_`.
    UnderscoreInName,
    /// A `::=` stands inside a rule.
    RuleRunsOn,
    /// This character starts no item.
    UnexpectedCharacter,
    /// A `"` is never closed.
    UnclosedLiteral,
    /// A `[` is never closed.
    UnclosedClass,
    /// A `(` is never closed.
    UnclosedGroup,
    /// An escape is unknown, or short of hex digits.
    BadEscape,
    /// A token item is not `<[ids]>` or `<text>`, or a range of ids is reversed.
    BadToken,
    /// No token has this `<text>` as its bytes or its name.
    UnknownToken,
    /// A `<text>` needs [`Compiler::vocabulary`](super::Compiler::vocabulary).
    NoVocabulary,
    /// Braces hold something other than `m`, `m,` or `m,n`.
    BadCount,
    /// The least count of a repetition is over 2,000.
    CountTooLarge,
    /// In `{m,n}`, m is over n.
    CountsReversed,
    /// A repetition follows nothing, or an item that is empty by its syntax.
    NothingToRepeat,
    /// The root rule is not defined.
    NoRoot,
    /// This rule is used but not defined.
    UndefinedRule,
    /// This rule can reach itself before matching anything.
    LeftRecursion,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StorageFull => "raise the compiler's storage; Grammar::storage_bound is enough",
            Self::TooLarge => "the grammar is over 1 MiB or 65535 nodes; make it smaller",
            Self::TooDeep => "groups nest too deeply; move some into rules",
            Self::NotUtf8 => "the text is not UTF-8; save it as UTF-8",
            Self::ExpectedRule => {
                "expected a rule's name; to continue a rule, end the line before with | or use ( )"
            }
            Self::ExpectedDefinition => "expected ::= after the rule's name",
            Self::UnderscoreInName => "a name cannot hold _; use -",
            Self::RuleRunsOn => {
                "::= inside a rule; close the group before it, or put \"\" after a final | or ::="
            }
            Self::UnexpectedCharacter => "unexpected character; put text in straight double quotes",
            Self::UnclosedLiteral => "this literal has no closing \"",
            Self::UnclosedClass => "this class has no closing ]",
            Self::UnclosedGroup => "this group has no closing )",
            Self::BadEscape => {
                r#"bad escape; use \t \r \n \\ \" \[ \] \- \xHH \uHHHH or \UHHHHHHHH"#
            }
            Self::BadToken => {
                "write <text>, <[7]> or <[7,10-19]>, with no blanks and each range rising"
            }
            Self::UnknownToken => "no token has this text; write its id as <[id]>",
            Self::NoVocabulary => "give the compiler a vocabulary, or write this token as <[id]>",
            Self::BadCount => "write a count as {m}, {m,} or {m,n}",
            Self::CountTooLarge => {
                "the least count is over 2000; lower it, or stack two as in x{100}{50}"
            }
            Self::CountsReversed => "the first count is over the second; swap them",
            Self::NothingToRepeat => "nothing to repeat; put an item before this",
            Self::NoRoot => "the root rule is missing; define it, or name another root",
            Self::UndefinedRule => "this rule is not defined; define it or correct its name",
            Self::LeftRecursion => "this rule is left-recursive; write a ::= a x | y as a ::= y x*",
        })
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.cause)
    }
}

impl core::error::Error for CompileError {}

/// A cause and its byte offset, which is all that the compiler's parts pass around.
#[derive(Clone, Copy)]
pub(super) struct Fault(pub Cause, pub usize);

impl Fault {
    /// `start` is where the text begins, after any byte-order mark.
    pub fn locate(self, text: &[u8], start: usize) -> CompileError {
        let Self(cause, offset) = self;
        let (mut line, mut column, mut previous) = (1, 1, 0);
        for &byte in text.get(start..offset).unwrap_or_default() {
            match byte {
                b'\n' if previous == b'\r' => {}
                b'\n' | b'\r' => (line, column) = (line + 1, 1),
                0x80..=0xBF => {}
                _ => column += 1,
            }
            previous = byte;
        }
        CompileError { cause, line, column, offset }
    }
}
