//! Grammars, vocabularies and stops, through the public API.

mod cases;
mod compile;
mod conformance;
mod invariants;
mod json;
mod matcher;
mod oracle;
mod properties;
mod stop;
mod support;
mod tables;
#[path = "../../examples/vocabulary/tokenizer.rs"]
mod tokenizer;
mod tokenizer_files;
mod vocabulary;
