//! `cargo xtask replay-schema`: the runner that `tests/conformance/check_schema.py` drives.

use std::{path::PathBuf, process::Command};

use anyhow::{Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
};

pub fn run(args: &[String]) -> Result<()> {
    // The answers are results, so they stay on standard output.
    let status = Command::new(build()?).args(args).status()?;
    ensure!(status.success(), "the runner failed ({status})");
    Ok(())
}

/// Builds the runner, and says where it is.
pub fn build() -> Result<PathBuf> {
    cargo().args(["build", "--quiet", "--release", "--example", "replay_schema"]).run()?;
    Ok(paths::target().join("release/examples/replay_schema"))
}
