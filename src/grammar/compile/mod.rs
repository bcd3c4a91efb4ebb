//! From GBNF text to a table, in lent storage and without recursion.

mod byte_classes;
mod class;
mod error;
mod output;
mod parser;
mod recursion;
mod scanner;

pub use error::{Cause, CompileError};

use super::compiled::{BYTE_CLASSES_AT, FORMAT, Grammar, NODES_AT};
use super::node::NODE_SIZE;
use crate::table::{self, HEADER};
use crate::vocabulary::Vocabulary;
use error::Fault;
use output::Output;
use scanner::Scanner;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Compiles with options. [`Grammar::compile`] is the short way where the defaults will do.
///
/// ```
/// use picosampler::grammar::{Cause, Compiler};
///
/// let mut storage = [0; 512];
/// let error = Compiler::new().root("pet").compile("pet ::= cat", &mut storage).unwrap_err();
/// assert_eq!((error.cause, error.line, error.column), (Cause::UndefinedRule, 1, 9));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Compiler<'a> {
    root: &'a str,
    vocabulary: Option<Vocabulary<'a>>,
}

impl Default for Compiler<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Compiler<'a> {
    /// Starts from the rule `root`, with no vocabulary.
    pub const fn new() -> Self {
        Self { root: "root", vocabulary: None }
    }

    /// Starts from the rule with this name.
    pub const fn root(mut self, name: &'a str) -> Self {
        self.root = name;
        self
    }

    /// Looks `<text>` items up here. The grammar holds their ids, so it suits this vocabulary only.
    pub const fn vocabulary(mut self, vocabulary: Vocabulary<'a>) -> Self {
        self.vocabulary = Some(vocabulary);
        self
    }

    /// Compiles UTF-8 text into the start of `storage`, using the rest as scratch space.
    ///
    /// # Errors
    /// The line, column and cause of the first fault, or [`Cause::StorageFull`].
    pub fn compile<'s>(
        &self,
        text: impl AsRef<[u8]>,
        storage: &'s mut [u8],
    ) -> Result<Grammar<'s>, CompileError> {
        self.compile_bytes(text.as_ref(), storage)
    }

    fn compile_bytes<'s>(
        &self,
        text: &[u8],
        storage: &'s mut [u8],
    ) -> Result<Grammar<'s>, CompileError> {
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        self.write_table(Scanner::new(text, start), storage).map_err(|it| it.locate(text, start))
    }

    fn write_table<'s>(
        &self,
        scanner: Scanner<'_>,
        storage: &'s mut [u8],
    ) -> Result<Grammar<'s>, Fault> {
        let text = scanner.text;
        if text.len() > Grammar::MAX_TEXT_BYTES {
            return Err(Fault(Cause::TooLarge, 0));
        }
        if let Err(error) = core::str::from_utf8(text) {
            return Err(Fault(Cause::NotUtf8, error.valid_up_to()));
        }
        let full = Fault(Cause::StorageFull, 0);
        let (front, slots) = storage.split_at_mut_checked(NODES_AT).ok_or(full)?;
        let mut output = Output::new(slots.as_chunks_mut().0, text);
        parser::parse(scanner, &mut output, self.vocabulary)?;
        let root = output.link(self.root.as_bytes())?;
        recursion::check(&mut output)?;

        let (classes, class_count) = byte_classes::partition(output.nodes());
        table::write_u32(front, HEADER, u32::from(root) | u32::from(class_count) << 16);
        table::write(front, BYTE_CLASSES_AT, classes);
        let size = NODES_AT + NODE_SIZE * output.nodes().len();
        let table = storage.get_mut(..size).ok_or(full)?;
        FORMAT.seal(table);
        Grammar::view(table).ok_or(full)
    }
}

impl<'a> Grammar<'a> {
    /// Compiles UTF-8 text whose root rule is `root`. [`Compiler`] has the options.
    ///
    /// # Errors
    /// The line, column and cause of the first fault, or [`Cause::StorageFull`].
    pub fn compile(text: impl AsRef<[u8]>, storage: &'a mut [u8]) -> Result<Self, CompileError> {
        Compiler::new().compile(text, storage)
    }

    /// Storage that is enough to compile any text of this length. Most need far less.
    pub const fn storage_bound(text_bytes: usize) -> usize {
        // The worst character is `.`: three nodes, each with half a slot of scratch space. Past
        // the limit on nodes, more storage is of no use.
        let useful = if text_bytes < 1 << 16 { text_bytes } else { 1 << 16 };
        NODES_AT + 4 * NODE_SIZE + 36 * useful
    }
}
