//! Prepares the GPT-2 rows and the memory map.

mod memory;
#[path = "../../../examples/common/npy.rs"]
mod npy;
mod rows;

use std::{env, error::Error, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const DATA: &str = "../../tests/data";

fn main() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={DATA}");
    memory::write(&out, Some("baseline"))?;
    rows::write(&out)
}
