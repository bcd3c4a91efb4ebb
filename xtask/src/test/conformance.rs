//! The conformance cases, through the `replay` example at every capacity and from both sources.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
};

const CAPACITIES: [&str; 3] = ["8", "64", "1024"];
const SHARED_FILES: [&str; 2] = ["conformance/cases.jsonl", "conformance/edge-cases.jsonl"];

/// Checks the checkout's cases, and the full set if `shared` says where it is.
pub fn run(shared: Option<&Path>) -> Result<()> {
    // Built first, so that compiling does not count against the checker's time limit.
    cargo().args(["build", "--quiet", "--release", "--example", "replay"]).run()?;
    for file in &files(shared)? {
        for capacity in CAPACITIES {
            for source in [None, Some("--streamed")] {
                eprint!("{} --capacity {capacity} {}: ", file.display(), source.unwrap_or(""));
                checker(file)
                    .args(["cargo", "run", "--quiet", "--release", "--example", "replay"])
                    .args(["--", "--capacity", capacity])
                    .args(source)
                    .current_dir(paths::root())
                    .env("CARGO_TARGET_DIR", paths::target())
                    .run()?;
            }
        }
    }
    Ok(())
}

/// The checkout's files of cases, and those of the full set if `shared` says where it is.
pub fn files(shared: Option<&Path>) -> Result<Vec<PathBuf>> {
    let folder = paths::root().join("tests/data/conformance");
    let mut files = paths::with_extension(&folder, "jsonl")?;
    ensure!(!files.is_empty(), "there is no .jsonl file in {}", folder.display());
    files.extend(shared.iter().flat_map(|shared| SHARED_FILES.map(|file| shared.join(file))));
    Ok(files)
}

/// The checker of a file of cases. Add the runner's command.
pub fn checker(file: &Path) -> Command {
    let mut command = Command::new("python3");
    command.arg(paths::root().join("tests/conformance/check.py")).arg(file).arg("--");
    command
}
