//! Grammars, vocabularies and stops, through the public API.

mod compile;
mod conformance;
mod constrained;
mod generations;
mod json;
mod matcher;
mod properties;
mod stop;
mod support;
mod tables;
mod text_lists;
mod vocabulary;

use files::npy;
use testkit::grammar::{cases, invariants, oracle};
