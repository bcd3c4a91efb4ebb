//! Compiles JSON Schemas, patterns and lists of tools to picosampler's grammar tables.
//!
//! Compiling needs an allocator, but not `std`. Following the table needs neither. Whatever a
//! grammar lets through is valid: where a keyword cannot be followed exactly, the grammar allows
//! less and there is a [`Warning`], or the schema is refused. The guide is `docs/schema.md`.
//!
//! ```
//! use picosampler_schema::Compiler;
//!
//! let schema = r#"{"properties": {"age": {"type": "integer", "minimum": 0}}, "type": "object"}"#;
//! let compiled = Compiler::new().undeclared_keys(false).schema(schema)?;
//! assert!(compiled.warnings().is_empty());
//! let grammar = compiled.grammar(); // for a `Matcher`; `as_bytes` is the table, for a file
//! # Ok::<(), picosampler_schema::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

extern crate alloc;

mod budget;
mod collections;
mod decimal;
mod emit;
mod error;
mod graph;
mod json;
mod reduce;
mod text;
mod tools;

use alloc::string::String;
use alloc::vec::Vec;

use picosampler::grammar::Grammar;

use crate::budget::Budget;
use crate::emit::{Emitter, Spelling};
pub use crate::error::{Error, ErrorKind, Remark, Warning, WarningKind};
use crate::error::{Fault, Outcome};
use crate::graph::Expr;
use crate::json::{Document, NodeId, ROOT};
use crate::reduce::Reducer;
use crate::reduce::shape::Strings;
use crate::text::pattern::{Pattern, Side};
pub use crate::tools::Calls;

/// The options, and a method for each kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compiler {
    whitespace: u8,
    undeclared_keys: bool,
    decimal_multiples: bool,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// The longest schema or list of tools.
    pub const MAX_TEXT_BYTES: usize = 1 << 20;
    /// The longest pattern.
    pub const MAX_PATTERN_BYTES: usize = 1 << 16;
    /// How deep the arrays and objects of an input may nest.
    pub const MAX_DEPTH: usize = 128;

    /// The default options.
    #[must_use]
    pub const fn new() -> Self {
        Self { whitespace: 32, undeclared_keys: true, decimal_multiples: false }
    }

    /// The most blanks in a row between two of JSON's tokens: 32 by default, and 0 for compact JSON.
    #[must_use]
    pub const fn whitespace(self, most: u8) -> Self {
        Self { whitespace: most, ..self }
    }

    /// Whether an object with `properties` may have other keys where its schema is silent on them.
    /// It may by default, as in JSON Schema.
    #[must_use]
    pub const fn undeclared_keys(self, are_allowed: bool) -> Self {
        Self { undeclared_keys: are_allowed, ..self }
    }

    /// Whether a `multipleOf` such as 0.01 allows all its multiples. By default it leaves out those,
    /// such as 0.07, that fail in validators that divide floats.
    #[must_use]
    pub const fn decimal_multiples(self, are_allowed: bool) -> Self {
        Self { decimal_multiples: are_allowed, ..self }
    }

    /// JSON that is valid under a schema of draft 4 to 2020-12.
    ///
    /// # Errors
    /// If the schema is malformed, past a limit or cannot be followed. The error points to the keyword.
    pub fn schema(self, json: &str) -> Result<Compiled, Error> {
        self.compile(&Document::parse(json)?, &[ROOT], &mut |emitter, _| Ok(emitter.schema(ROOT)))
    }

    /// Any JSON object.
    ///
    /// # Errors
    /// None today; the signature is that of the other inputs.
    pub fn any_object(self) -> Result<Compiled, Error> {
        self.schema(r#"{"type": "object"}"#)
    }

    /// Texts that an ECMAScript pattern matches as a whole. `flags` are a `RegExp`'s, such as `"iu"`.
    ///
    /// # Errors
    /// If the pattern is malformed or too large, or has a lookbehind or a backreference.
    pub fn pattern(self, source: &str, flags: &str) -> Result<Compiled, Error> {
        self.compile(&Document::EMPTY, &[], &mut |emitter, budget| {
            let (dfa, departure) =
                Pattern::whole(source, flags, budget)?.automaton(Side::Sure, budget)?;
            emitter.departures.extend(departure.map(|it| (ROOT, it)));
            let language = emitter.reducer.languages.add(dfa);
            emitter.text(Strings::of(language), Spelling::Bare)
        })
    }

    /// One of the texts, with no quotes.
    ///
    /// # Errors
    /// If there are none, or too many for a table.
    pub fn choice(self, texts: &[&str]) -> Result<Compiled, Error> {
        self.compile(&Document::EMPTY, &[], &mut |emitter, _| {
            if texts.is_empty() {
                return Err(Fault::invalid("give at least one text to choose from"));
            } else if texts.iter().map(|text| text.len() + 1).sum::<usize>() > Self::MAX_TEXT_BYTES
            {
                return Err(Fault::new(
                    ErrorKind::TooLarge,
                    "the texts are over 1 MiB; give fewer",
                ));
            }
            let options: Vec<_> = texts.iter().map(|text| emitter.graph.text(text)).collect();
            Ok(emitter.graph.choice(&options))
        })
    }

    /// `roots` are the schemas in the document, and `start` gives the whole grammar's expression.
    fn compile(
        self,
        document: &Document<'_>,
        roots: &[NodeId],
        start: &mut dyn FnMut(&mut Emitter<'_>, &Budget) -> Outcome<Expr>,
    ) -> Result<Compiled, Error> {
        let budget = Budget::new();
        let mut run = || -> Outcome<_> {
            let mut emitter = Emitter::new(Reducer::new(document, roots, &budget)?, self, &budget);
            let root = start(&mut emitter, &budget)?;
            emitter.finish()?;
            let mut warnings = Vec::new();
            for &(node, departure) in &emitter.departures {
                let pointer = document.pointer(node);
                budget.read(&pointer, 4)?;
                warnings.push(Warning::new(departure.kind(), pointer, departure.message()));
            }
            Ok((emitter.graph.table(root, &budget)?, warnings))
        };
        let ((table, is_satisfiable), mut warnings) =
            run().map_err(|fault| fault.within(document))?;
        if !is_satisfiable {
            if let Some(cause) = warnings.iter().find(|it| it.kind() == WarningKind::Narrowed) {
                let message = alloc::format!("{}, and that leaves no value", cause.message());
                return Err(Error::new(ErrorKind::Unsupported, cause.pointer().into(), message));
            }
            let message = "no value is valid, so the grammar allows no token";
            warnings.push(Warning::new(WarningKind::Unsatisfiable, String::new(), message));
        }
        Ok(Compiled { table, warnings })
    }
}

/// A grammar table, and what there is to know about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    table: Vec<u8>,
    warnings: Vec<Warning>,
}

impl Compiled {
    /// The grammar, for a [`Matcher`](picosampler::grammar::Matcher). Each call checks the table.
    #[must_use]
    #[expect(
        clippy::missing_panics_doc,
        reason = "the builder made the table, and nothing can change it"
    )]
    pub fn grammar(&self) -> Grammar<'_> {
        Grammar::from_bytes(&self.table).expect("the builder's table is sound")
    }

    /// The table that [`Grammar::from_bytes`] reads.
    #[must_use]
    pub fn as_bytes(&self) -> &[u8] {
        &self.table
    }

    /// The same table, owned.
    #[must_use]
    pub fn into_bytes(self) -> Vec<u8> {
        self.table
    }

    /// Where the grammar allows less than its input does, and what was ignored.
    #[must_use]
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
