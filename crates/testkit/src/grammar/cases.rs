//! Reads conformance cases, for the tests, the `replay_grammar` example and the measurements.

use std::path::{Path, PathBuf};

use picosampler::grammar::{CompileError, Compiler, Grammar};
use picosampler::vocabulary::Vocabulary;
use serde_json::{Value, from_value};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Case {
    pub name: String,
    pub grammar: String,
    pub root: String,
    pub vocabulary: PathBuf,
    pub tokens: Vec<u32>,
    /// The [`summarise`]d masks, if the case gives them.
    pub expect: Option<Vec<[u64; 2]>>,
}

impl Case {
    pub fn compile<'s>(
        &self,
        vocabulary: Vocabulary<'_>,
        storage: &'s mut Vec<u8>,
    ) -> std::result::Result<Grammar<'s>, CompileError> {
        storage.resize(Grammar::storage_bound(self.grammar.len()), 0);
        Compiler::new().root(&self.root).vocabulary(vocabulary).compile(&self.grammar, storage)
    }
}

fn read_text(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).map_err(|it| format!("{}: {it}", path.display()))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// The cases of a file. A relative `vocab` is taken to be beside it.
pub fn read(path: &Path) -> Result<Vec<Case>> {
    let parse = |line: &str| -> Result<Case> {
        let case: Value = serde_json::from_str(line)?;
        let text = |key: &str| case[key].as_str().ok_or(format!("\"{key}\" must be a string"));
        Ok(Case {
            name: text("name")?.into(),
            grammar: text("grammar")?.into(),
            root: text("root")?.into(),
            vocabulary: path.with_file_name("").join(text("vocab")?),
            tokens: from_value(case["tokens"].clone()).map_err(|it| format!("\"tokens\": {it}"))?,
            expect: from_value(case["expect"].clone())?,
        })
    };
    let text = read_text(path)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| {
            parse(line).map_err(|error| format!("{}:{number}: {error}", path.display()).into())
        })
        .collect()
}

/// The tokens' bytes and the end tokens of a file like `{"eos": [id], "tokens": [hex]}`.
fn read_vocabulary(path: &Path) -> Result<(Vec<Vec<u8>>, Vec<u32>)> {
    let mut file: Value = serde_json::from_str(&read_text(path)?)?;
    let mut field = |key| file.get_mut(key).map(Value::take).ok_or(format!("no \"{key}\" list"));
    let from_hex = |hex: &String| -> Option<Vec<u8>> {
        let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
        (0..hex.len()).step_by(2).map(byte).collect()
    };
    let tokens: Vec<String> = from_value(field("tokens")?)?;
    let tokens = tokens.iter().map(from_hex).collect::<Option<_>>().ok_or("a token is not hex")?;
    Ok((tokens, from_value(field("eos")?)?))
}

pub fn build_table(tokens: &[impl AsRef<[u8]>], ends: &[u32]) -> Result<Vec<u8>> {
    let count = u32::try_from(tokens.len())?;
    let total_bytes = tokens.iter().map(|token| token.as_ref().len()).sum();
    let mut table = vec![0; Vocabulary::table_size(count, total_bytes)];
    Vocabulary::build(count, |id| tokens[id as usize].as_ref(), ends, &mut table)?;
    Ok(table)
}

pub fn vocabulary_table(path: &Path) -> Result<Vec<u8>> {
    let (tokens, ends) = read_vocabulary(path)?;
    build_table(&tokens, &ends)
}

/// A `tokenizer.bin` of llama2.c with these tokens.
pub fn llama2c_file(tokens: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let length = |token: &[u8]| (token.len() as u32).to_le_bytes();
    let longest = tokens.iter().map(AsRef::as_ref).max_by_key(|token| token.len());
    let record = |token: &[u8]| [&(-1f32).to_le_bytes(), &length(token), token].concat();
    let records = tokens.iter().flat_map(|token| record(token.as_ref()));
    length(longest.unwrap_or_default()).into_iter().chain(records).collect()
}

pub fn allowed_ids(mask: &[u32]) -> impl Iterator<Item = u32> {
    (0..mask.len() as u32 * 32).filter(|id| mask[*id as usize / 32] >> (id % 32) & 1 == 1)
}

/// The count and the sum of the allowed ids.
pub fn summarise(mask: &[u32]) -> [u64; 2] {
    allowed_ids(mask).fold([0, 0], |[count, sum], id| [count + 1, sum + u64::from(id)])
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
