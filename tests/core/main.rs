//! The sampler's proof, through its public API. One binary, because each one costs a link.

mod case;
mod oracle;
mod rows;
mod support;

mod custom;
mod errors;
mod frozen;
mod invariance;
mod lifecycle;
mod machine;
mod passes;
mod properties;
mod reports;
mod statistics;
