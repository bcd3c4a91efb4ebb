//! The flags, and the `sample` and `generate` commands as users run them.

mod command;
mod config;
mod files;
mod flags;
mod generate;
mod sample;
mod split;
#[cfg(feature = "grammar")]
mod tables;
