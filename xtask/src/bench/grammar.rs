//! The grammar and schema suites, which `benches/grammar` measures and judges.

use std::{path::PathBuf, process::Command};

use anyhow::Result;

use super::options::Options;
use crate::{
    paths,
    process::{Run, cargo},
    setup::{conda, python},
    steps::is_picked,
};

/// The suite's section of the report; empty unless the options pick it. The rows are `gpt2.npy` in
/// the options' folder, or else those in the checkout.
pub fn report(options: &Options) -> Result<String> {
    if !is_wanted(options) {
        return Ok(String::new());
    }
    let (folder, data) = (paths::root().join("benches/grammar"), paths::root().join("tests/data"));
    let (cases, prepared) = (folder.join("cases.jsonl"), paths::bench_output()?);
    Command::new(python::environment("grammar")?.join("bin/python"))
        .arg(folder.join("prepare.py"))
        .args([&cases, &data.join("grammar/gpt2-vocab.json"), &prepared])
        .run()?;

    let rows = options.folder.join("gpt2.npy").canonicalize();
    let rows = rows.unwrap_or(data.join("logits/gpt2.npy"));
    eprintln!("timing grammars, on {}", rows.display());
    measure("grammar", &[cases, rows, prepared])
}

/// The schemas are those of `../shared` if it has them, and otherwise those in the checkout.
pub fn schema_report(options: &Options) -> Result<String> {
    if !is_wanted(options) {
        return Ok(String::new());
    }
    let schemas = paths::root().join("../shared/schemas/real.jsonl").canonicalize();
    let schemas = schemas.unwrap_or(paths::root().join("tests/data/schema/cases.jsonl"));
    eprintln!("timing schemas, on {}", schemas.display());
    measure("schema", &[schemas, paths::root().join("tests/data/grammar/gpt2-vocab.json")])
}

fn is_wanted(options: &Options) -> bool {
    is_picked(&options.chains, "default") && is_picked(&options.files, "gpt2")
}

fn measure(suite: &str, files: &[PathBuf]) -> Result<String> {
    let tables = cargo()
        .current_dir(paths::root().join("benches/grammar"))
        .args(["run", "--quiet", "--release", "--features=llama", "--", suite])
        .args(files)
        .env("LLAMA_PREFIX", conda::llama_cpp()?)
        .env("CARGO_TARGET_DIR", paths::peers_target()?)
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .read()?;
    Ok(format!("\n{tables}\n"))
}
