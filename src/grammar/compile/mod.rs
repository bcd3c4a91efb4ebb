//! From GBNF text or a builder's calls to a table, in lent storage and without recursion.

mod builder;
mod byte_classes;
mod choice;
mod class;
mod error;
mod factor;
mod free_text;
mod output;
mod parser;
mod recursion;
mod rules;
mod scanner;

pub use builder::{Builder, BuilderError, Piece, Rule};
pub use error::{Cause, CompileError};
pub use free_text::Trigger;

use super::compiled::{Grammar, NODES_AT};
use super::node::{NODE_SIZE, RETURN};
use crate::vocabulary::Vocabulary;
use error::Fault;
use output::Output;
use parser::{Enclosing, Parser};
use rules::Rules;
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
        let compiled = self.write_table(Scanner::new(text, start), storage).and_then(|size| {
            storage.get(..size).and_then(Grammar::view).ok_or(Fault(Cause::StorageFull, 0))
        });
        compiled.map_err(|fault| fault.locate(text, start))
    }

    /// Returns the size of the table.
    fn write_table(&self, scanner: Scanner<'_>, storage: &mut [u8]) -> Result<usize, Fault> {
        if scanner.text.len() > Grammar::MAX_TEXT_BYTES {
            return Err(Fault(Cause::TooLarge, 0));
        }
        if let Err(error) = core::str::from_utf8(scanner.text) {
            return Err(Fault(Cause::NotUtf8, error.valid_up_to()));
        }
        let mut plan = Plan::default();
        loop {
            match self.attempt(scanner, plan, storage) {
                Err(Fault(Cause::TooDeep, _)) if !plan.is_deep => plan.is_deep = true,
                Err(Fault(Cause::TooDeep, at)) => return Err(Fault(Cause::TooLarge, at)),
                Err(Fault(Cause::TooLarge, _)) if !plan.is_packed => plan.is_packed = true,
                outcome => return outcome,
            }
        }
    }

    fn attempt(
        &self,
        scanner: Scanner<'_>,
        plan: Plan,
        storage: &mut [u8],
    ) -> Result<usize, Fault> {
        let (text, nowhere) = (scanner.text, |cause| Fault(cause, 0));
        let mut shallow = [Enclosing::default(); Grammar::MAX_NESTING];
        let (storage, enclosing) = match plan.is_deep {
            true => split_off_groups(storage, text).ok_or(nowhere(Cause::StorageFull))?,
            false => (storage, &mut shallow[..]),
        };
        let output = &mut Output::new(storage, plan.is_packed).map_err(nowhere)?;
        if plan.is_packed {
            // Literals are no longer than the text that spells them.
            output.reserve(text.len()).map_err(nowhere)?;
        }
        let rules = &mut Rules::new(text, output);
        Parser { scanner, output, rules, enclosing, vocabulary: self.vocabulary }.parse()?;
        let root = rules.link(output, self.root.as_bytes())?;
        rules.check_recursion(output)?;

        output.write_front(root);
        let mut ancestor = None;
        if factor::is_worthwhile(output) {
            ancestor = Some(output.checksum_as_version_1());
            factor::all_choices(output, rules, root).map_err(nowhere)?;
        }
        output.seal(ancestor).map_err(nowhere)
    }
}

/// What a text is given only once it has proved to need it.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// Open groups are kept in the storage, not on the stack.
    is_deep: bool,
    /// A literal takes one node, not one for each byte. That changes the nodes' numbers, which
    /// saved positions hold, so a text that fits without it must always be compiled without it.
    is_packed: bool,
}

/// The storage that is left, and a place for each group that `text` could open.
fn split_off_groups<'s>(
    storage: &'s mut [u8],
    text: &[u8],
) -> Option<(&'s mut [u8], &'s mut [Enclosing])> {
    // Each group becomes a node.
    let groups = text.iter().filter(|&&byte| byte == b'(').count().min(RETURN.into());
    let left = storage.len().checked_sub(groups * size_of::<Enclosing>())?;
    let (storage, places) = storage.split_at_mut_checked(left)?;
    Some((storage, places.as_chunks_mut().0))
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
        const fn least(a: usize, b: usize) -> usize {
            if a < b { a } else { b }
        }
        // The worst character is `.`: three nodes, each with half a slot of scratch space. A text
        // that is long enough to be packed has room set aside for its literals too. Past the limit
        // on nodes, more storage is of no use.
        let literals = if text_bytes > 1 << 14 { least(text_bytes, 1 << 20) } else { 0 };
        NODES_AT + 4 * NODE_SIZE + 36 * least(text_bytes, 1 << 16) + literals
    }
}
