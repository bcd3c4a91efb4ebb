//! The sampler's proof, through its public API. One binary, because each one costs a link.

mod support;

mod boundaries;
mod bulk;
mod corners;
mod custom;
mod errors;
mod frozen;
mod gumbel;
mod invariance;
mod lean;
mod lent;
mod lifecycle;
mod machine;
mod nucleus;
mod passes;
mod position;
mod processors;
mod properties;
mod pushed;
mod reports;
mod saved;
mod shortcuts;
mod speculative;
mod statistics;
mod text;
mod top_h;

use testkit::{case, forgery, oracle, reseal, rows};
