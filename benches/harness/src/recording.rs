//! Rows of logits in a `.npy` file, with their histories in the `.json` file beside it.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// NumPy format 1.0, with 118 more bytes of header.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00\x76\x00";
const HEADER_BYTES: usize = 128;

/// One step of a model.
pub struct Row {
    /// A logit for each token.
    pub logits: Vec<f32>,
    /// The tokens before this step, oldest first.
    pub history: Vec<u32>,
}

/// Some rows of equal length.
pub struct Recording {
    /// Never empty.
    pub rows: Vec<Row>,
}

impl Recording {
    /// Reads a `.npy` file and its sibling.
    pub fn load(npy: &Path) -> Result<Self> {
        let json = npy.with_extension("json");
        let logits = read_logits(npy).with_context(|| npy.display().to_string())?;
        let histories = read_histories(&json).with_context(|| json.display().to_string())?;
        ensure!(logits.len() == histories.len(), "{}: expected a history per row", json.display());
        let rows = logits.into_iter().zip(histories);
        Ok(Self { rows: rows.map(|(logits, history)| Row { logits, history }).collect() })
    }

    /// Writes what [`Recording::load`] reads.
    pub fn save(&self, npy: &Path) -> Result<()> {
        let shape = (self.rows.len(), self.vocabulary());
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape:?}, }}");
        let mut bytes = [MAGIC, header.as_bytes()].concat();
        bytes.resize(HEADER_BYTES - 1, b' ');
        bytes.push(b'\n');
        bytes.extend(self.rows.iter().flat_map(|row| &row.logits).flat_map(|x| x.to_le_bytes()));
        fs::write(npy, bytes)?;

        let rows: Value = self.rows.iter().map(|row| json!({ "history": row.history })).collect();
        Ok(fs::write(npy.with_extension("json"), json!({ "rows": rows }).to_string())?)
    }

    /// The length of a row.
    pub fn vocabulary(&self) -> usize {
        self.rows[0].logits.len()
    }
}

fn read_logits(path: &Path) -> Result<Vec<Vec<f32>>> {
    let bytes = fs::read(path)?;
    let (header, data) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let (rows, vocabulary) =
        shape(header).context("expected a 2-D float32 .npy file with a 128-byte header")?;
    let (values, rest) = data.as_chunks();
    ensure!(
        !values.is_empty() && rest.is_empty() && rows.checked_mul(vocabulary) == Some(values.len()),
        "the file is empty, or not as long as its header says"
    );
    let decode = |row: &[[u8; 4]]| row.iter().copied().map(f32::from_le_bytes).collect();
    Ok(values.chunks(vocabulary).map(decode).collect())
}

fn shape(header: &[u8]) -> Option<(usize, usize)> {
    let header = str::from_utf8(header.strip_prefix(MAGIC)?).ok()?;
    let shape = header.strip_prefix("{'descr': '<f4', 'fortran_order': False, 'shape': (")?;
    let (rows, vocabulary) = shape.split_once(')')?.0.split_once(", ")?;
    Some((rows.parse().ok()?, vocabulary.parse().ok()?))
}

fn read_histories(path: &Path) -> Result<Vec<Vec<u32>>> {
    let file: Value = serde_json::from_slice(&fs::read(path)?)?;
    let history = |row: &Value| {
        serde_json::from_value(row["history"].clone()).context("expected a `history` of token ids")
    };
    file["rows"].as_array().context("expected a list of `rows`")?.iter().map(history).collect()
}
