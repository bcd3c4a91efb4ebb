//! The grammar suite, which `benches/grammar` measures and judges.

use std::process::Command;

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
    if !is_picked(&options.chains, "default") || !is_picked(&options.files, "gpt2") {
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
    let tables = cargo()
        .current_dir(folder)
        .args(["run", "--quiet", "--release", "--features=llama", "--"])
        .args([cases, rows, prepared])
        .env("LLAMA_PREFIX", conda::llama_cpp()?)
        .env("CARGO_TARGET_DIR", paths::peers_target()?)
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .read()?;
    Ok(format!("\n{tables}\n"))
}
