//! The header, which cbindgen makes and the repository holds.

use std::{path::PathBuf, process::Command};

use anyhow::{Result, ensure};

use crate::{
    process::{Run, cargo},
    setup,
};

pub fn path() -> PathBuf {
    super::folder().join("include/picosampler.h")
}

/// `cargo xtask c-header`
pub fn run(args: &[String]) -> Result<()> {
    ensure!(args.is_empty(), "`c-header` takes no arguments");
    cargo().args(["run", "--quiet", "--package=tables", "--", "c"]).run()?;
    generator()?.arg("--output").arg(path()).run()
}

/// A test in `crates/tables` checks the other half: that the source has every stage.
pub fn check() -> Result<()> {
    let stale = "the header is stale; run `cargo xtask c-header`";
    let committed = std::fs::read_to_string(path())?;
    let current = generator()?.read()?;
    ensure!(committed.trim().lines().eq(current.lines()), stale);
    Ok(())
}

fn generator() -> Result<Command> {
    let mut command = Command::new(setup::cbindgen()?);
    command.current_dir(super::folder()).args(["--quiet", "--config=cbindgen.toml", "src/lib.rs"]);
    Ok(command)
}
