//! Turns the GPT-2 rows into statics, in three number formats.

use std::{fs, path::Path};

use files::npy;
use half::f16;
use serde_json::Value;

use crate::{DATA, Result};

/// The row whose text goes before a history that is too short to fill the sampler.
const LONG_PROSE: usize = 1;
const HISTORY: usize = 64;

pub fn write(out: &Path) -> Result {
    let rows = npy::read_rows(format!("{DATA}/logits/gpt2.npy").as_ref())?;
    let notes: Value = serde_json::from_slice(&fs::read(format!("{DATA}/logits/gpt2.json"))?)?;
    let history = |row: usize| notes["rows"][row]["history"].as_array().ok_or("no history");
    let mut source = String::from("[");
    for (index, row) in rows.iter().enumerate() {
        let embed = |format: &str, bytes: Vec<u8>| -> Result<String> {
            let path = out.join(format!("row{index}.{format}"));
            fs::write(&path, bytes)?;
            Ok(format!("{format}: must_cast(*include_bytes!({path:?}))"))
        };
        let (scale, zero_point, bytes) = to_i8(row);
        let tokens = [&history(LONG_PROSE)?[..], history(index)?].concat();
        source += &format!(
            "Gpt2Row {{ {}, {}, {}, scaled: Scaled::new({scale:?}).zero_point({zero_point}), history: {} }},",
            embed("f32", row.iter().flat_map(|x| x.to_le_bytes()).collect())?,
            embed("f16", row.iter().flat_map(|&x| f16::from_f32(x).to_le_bytes()).collect())?,
            embed("i8", bytes.into_iter().map(i8::cast_unsigned).collect())?,
            Value::from(&tokens[tokens.len() - HISTORY..]),
        );
    }
    Ok(fs::write(out.join("rows.rs"), source + "]")?)
}

/// Spreads the row's range over all 256 values. Returns the scale, the zero point and the values.
fn to_i8(row: &[f32]) -> (f32, i32, Vec<i8>) {
    let least = row.iter().copied().fold(f32::INFINITY, f32::min);
    let most = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let scale = (most - least) / 255.0;
    let zero_point = -128 - (least / scale).round() as i32;
    let values = row.iter().map(|x| ((x / scale).round() + zero_point as f32) as i8);
    (scale, zero_point, values.collect())
}
