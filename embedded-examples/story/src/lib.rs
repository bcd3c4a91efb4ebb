//! Flags and a prompt in, text from the tiny model out.
//!
//! The `generate` example and the firmware's console both run this code, so the same words give
//! the same bytes on the host and on every chip. It needs no allocator and stores no row of logits.
//!
//! ```
//! use picosampler::{Chain, Sampler};
//! use story::{HISTORY, Story};
//! use tiny_model::Model;
//!
//! let mut sampler: Sampler<64, HISTORY, 0> = Sampler::new(Chain::new().greedy(), 0)?;
//! let story = Story::parse(["--prompt", "said Mr", "-n", "1", "--temp", "0"])?;
//! let mut text = Vec::new();
//! story.tell(&mut sampler, &mut Model::new(), |bytes| Ok(text.extend_from_slice(bytes)))?;
//! assert_eq!(text, b".");
//! # Ok::<(), story::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod breakers;
mod command;
mod error;
mod telling;

pub use command::{DEFAULT_LENGTH, DEFAULT_PROMPT, DEFAULT_SEED, Help, Story};
pub use error::Error;
pub use telling::Telling;

/// Every caller's sampler remembers this many tokens, so that whole-history windows agree.
pub const HISTORY: usize = 64;
