//! What grammars take and refuse, byte by byte. `cargo xtask test schema` adds a validator's verdicts.

mod inputs;
mod limits;
mod numbers;
mod patterns;
mod structure;
mod support;
