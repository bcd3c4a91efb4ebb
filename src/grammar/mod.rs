//! Constrains text to a grammar in GBNF, llama.cpp's notation, without a heap.
//!
//! A [`Grammar`] is compiled from text or made with a [`Builder`], in storage that you lend, or is
//! loaded in place from flash. A [`Matcher`] follows a text through it and says which tokens may come
//! next, and [`Constrained`] joins one to a sampler. The guide, with the syntax and the limits, is
//! `docs/grammar.md`.
//!
//! ```
//! use picosampler::grammar::{Grammar, Matcher};
//! use picosampler::vocabulary::Vocabulary;
//!
//! let tokens = ["", "y", "es", "no", "maybe"];
//! let mut table = [0; 256];
//! let vocabulary = Vocabulary::build(5, |id| tokens[id as usize].as_bytes(), &[0], &mut table)?;
//! let mut storage = [0; 512];
//! let grammar = Grammar::compile(r#"root ::= "yes" | "no""#, &mut storage)?;
//!
//! let mut matcher = Matcher::new(grammar, vocabulary, [0; 256])?;
//! let mut mask = [0];
//! matcher.fill_mask(&mut mask)?;
//! assert_eq!(mask, [0b01010]);
//! matcher.accept(3)?;
//! assert!(matcher.is_complete());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compile;
mod compiled;
mod constrained;
mod items;
mod keys;
mod matcher;
mod node;
mod utf8;

pub use crate::table::TableError;
pub use compile::{Builder, BuilderError, Cause, CompileError, Compiler, Piece, Rule, Trigger};
pub use compiled::Grammar;
pub use constrained::{Constrained, ConstrainedError, UnderGrammar};
pub use matcher::{LazyMask, MatchError, Matcher, PositionError, Shortage};

/// The text of a grammar for any JSON value. Every complete text is valid JSON.
///
/// It is narrower than RFC 8259 where a model could otherwise run on for ever, or write what a
/// parser refuses: blanks and digits are limited, and escaped surrogates come in pairs.
pub const JSON: &str = include_str!("../../grammars/json.gbnf");
