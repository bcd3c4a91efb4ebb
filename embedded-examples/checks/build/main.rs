//! Prepares the conformance cases and the memory map.

mod cases;

use std::{env, error::Error, fs, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const CASES: &str = "../../tests/data/conformance";

fn main() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={CASES}");
    // A host needs no memory map.
    if let Ok(folder) = env::var("DEP_MEASURE_MEMORY") {
        println!("cargo::rustc-link-arg=-L{folder}");
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    let read = |file| fs::read_to_string(format!("{CASES}/{file}"));
    let lines = read("cases.jsonl")? + &read("edge-cases.jsonl")?;
    Ok(fs::write(out.join("cases.rs"), cases::to_rust(&lines)?)?)
}
