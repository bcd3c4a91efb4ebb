//! Flags and a prompt in, text from the tiny model out.
//!
//! The `generate` example and the firmware's console both run this code, so the same words give
//! the same bytes on the host and on every chip. It needs no allocator and stores no row of logits.
//!
//! ```
//! use story::Story;
//!
//! let story = Story::parse(["--prompt", "said Mr", "--grammar-text", r#"root ::= "." | "!""#])?;
//! let mut text = Vec::new();
//! story.tell(&mut [0; 1024], |bytes| Ok(text.extend_from_slice(bytes)))?;
//! assert_eq!(text, b".");
//! # Ok::<(), story::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod command;
mod error;
mod grammar;
mod hosted;
mod output;
mod state;
mod telling;
mod tokens;

pub use command::{DEFAULT_LENGTH, DEFAULT_PROMPT, DEFAULT_SEED, Help, Story};
pub use error::Error;
pub use hosted::Rules;
pub use telling::{Ending, Inputs, Sampler, request};
pub use tokens::VOCABULARY_TABLE;

/// The sampler remembers this many tokens.
pub const HISTORY: usize = 64;
/// The sampler's buffer holds this many candidates.
pub const CANDIDATES: usize = 64;
