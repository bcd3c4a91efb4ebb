//! Prepares the GPT-2 rows, the grammar's tables and the memory map.

#[path = "../../../tests/grammar/cases.rs"]
mod cases;
mod memory;
#[path = "../../../examples/common/npy.rs"]
mod npy;
mod rows;
mod tables;

use std::{env, error::Error, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const DATA: &str = "../../tests/data";

fn main() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={DATA}");
    memory::write(&out, Some("baseline"))?;
    tables::write(&out)?;
    rows::write(&out)
}
