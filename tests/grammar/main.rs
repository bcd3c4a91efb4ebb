//! Grammars, vocabularies and stops, through the public API.

mod alternatives;
mod builder;
mod compile;
mod conformance;
mod constrained;
mod forced;
mod forcing;
mod generations;
mod json;
mod limit;
mod llama2c;
mod matcher;
mod names;
mod properties;
mod sharing;
mod stop;
mod strings;
mod support;
mod tables;
mod text_lists;
mod triggers;
mod vocabulary;
mod vocabulary_tables;

use files::npy;
use testkit::grammar::{cases, invariants, oracle};
