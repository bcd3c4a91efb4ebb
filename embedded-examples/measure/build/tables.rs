//! Makes the tables of the grammars and of GPT-2's vocabulary.

use std::{fs, path::Path};

use picosampler::grammar::{Grammar, JSON};
use testkit::grammar::cases;

use crate::{DATA, Result};

pub fn write(out: &Path) -> Result {
    let mut storage = vec![0; Grammar::storage_bound(JSON.len())];
    fs::write(out.join("json.bin"), Grammar::compile(JSON, &mut storage)?.as_bytes())?;
    let tool_call =
        Grammar::compile(include_str!("../../../grammars/tool-call.gbnf"), &mut storage)?;
    fs::write(out.join("tool-call.bin"), tool_call.as_bytes())?;
    let vocabulary = cases::vocabulary_table(format!("{DATA}/grammar/gpt2-vocab.json").as_ref())?;
    Ok(fs::write(out.join("vocabulary.bin"), vocabulary)?)
}
