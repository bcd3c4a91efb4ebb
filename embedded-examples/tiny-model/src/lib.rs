//! A language model small enough for a Cortex-M0, trained on Jane Austen's novels.
//!
//! Inference is integer, so the logits are the same on every target. The weights are read in
//! place, and logits are computed a tile at a time, so no row of them need ever be stored.
//!
//! ```
//! use tiny_model::{Model, encode, token_bytes};
//!
//! let mut model = Model::new();
//! encode(b"said Mr").for_each(|token| model.push(token));
//!
//! let mut tile = [0; 32];
//! let mut best = (i32::MIN, 0);
//! for first in (0..tiny_model::VOCABULARY).step_by(tile.len()) {
//!     model.logits(first, &mut tile);
//!     best = tile.into_iter().zip(first as u32..).fold(best, Ord::max);
//! }
//! assert_eq!(token_bytes(best.1), b".");
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod fixed_point;
mod model;
mod vocabulary;
mod weights;

pub use model::{LOGIT_SCALE, Model};
pub use vocabulary::{END, VOCABULARY, encode, token_bytes};
