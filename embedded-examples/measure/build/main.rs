//! Prepares the rows of logits, the grammar's tables and the memory map.

mod memory;
mod rows;
mod small_rows;
mod tables;
mod tokenizers;

use std::{env, error::Error, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const DATA: &str = "../../tests/data";

/// The folder of the full test data, if `cargo xtask budgets` was given one.
fn shared() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=PICOSAMPLER_SHARED");
    env::var_os("PICOSAMPLER_SHARED").map(PathBuf::from)
}

fn main() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={DATA}");
    memory::write(&out, &["baseline", "baseline-c"])?;
    tables::write(&out)?;
    tokenizers::write(&out)?;
    small_rows::write(&out)?;
    rows::write(&out)
}
