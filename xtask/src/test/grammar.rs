//! The grammar conformance cases, through the `replay_grammar` example or another runner.

use std::{ffi::OsStr, iter, path::Path, process::Command};

use anyhow::Result;

use crate::{
    paths,
    process::{Run, cargo},
};

pub fn run(shared: Option<&Path>) -> Result<()> {
    cargo().args(["build", "--quiet", "--release", "--example", "replay_grammar"]).run()?;
    check(shared, &[paths::target().join("release/examples/replay_grammar")])
}

/// Checks the checkout's cases, and those over all of GPT-2's tokens if `shared` says where they are.
pub fn check(shared: Option<&Path>, runner: &[impl AsRef<OsStr>]) -> Result<()> {
    let subset = paths::root().join("tests/data/grammar/cases.jsonl");
    let suites = ["conformance/grammar-cases.jsonl", "reports/grammar-cases.jsonl"];
    let full_sets = shared.into_iter().flat_map(|shared| suites.map(|suite| shared.join(suite)));
    for file in iter::once(subset).chain(full_sets) {
        eprint!("{}: ", file.display());
        Command::new("python3")
            .arg(paths::root().join("tests/conformance/check_grammar.py"))
            .arg(file)
            .arg("--")
            .args(runner)
            .run()?;
    }
    Ok(())
}
