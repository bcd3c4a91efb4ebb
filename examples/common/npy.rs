//! Reads rows of logits from NumPy's `.npy` files.

use std::fs;
use std::path::Path;

use npyz::{NpyFile, Order};

/// The rows of a file, read as `f32`.
pub fn read_rows(path: &Path) -> Result<Vec<Vec<f32>>, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
    parse_rows(&bytes).map_err(|cause| format!("{path:?}: {cause}"))
}

pub fn parse_rows(bytes: &[u8]) -> Result<Vec<Vec<f32>>, String> {
    let file = NpyFile::new(bytes).map_err(|error| format!("not a .npy file ({error})"))?;
    let width = file.shape().last().copied().unwrap_or(0) as usize;
    if width == 0 || file.order() != Order::C {
        return Err("expected rows of logits in C order".into());
    }
    let values: Vec<f32> = file.into_vec().map_err(|error| error.to_string())?;
    Ok(values.chunks(width).map(<[f32]>::to_vec).collect())
}
