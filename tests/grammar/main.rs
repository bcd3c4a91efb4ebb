//! Grammars, vocabularies and stops, through the public API.

mod cases;
mod compile;
mod conformance;
mod constrained;
mod generations;
mod invariants;
mod json;
mod matcher;
#[path = "../../examples/common/npy.rs"]
mod npy;
mod oracle;
mod properties;
mod stop;
mod support;
mod tables;
mod text_lists;
#[expect(dead_code, reason = "the tools' own tests cover its tables")]
#[path = "../../examples/vocabulary/tokenizer.rs"]
mod tokenizer;
mod tokenizer_files;
mod vocabulary;
