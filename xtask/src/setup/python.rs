//! Python's linters and other packages, in virtual environments.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    process::Command,
};

use anyhow::Result;

use super::{cache, pins};
use crate::process::Run;

/// `ruff` or `mypy`.
pub fn tool(name: &str) -> Result<PathBuf> {
    cache::expose(&environment("lint")?, name)
}

/// A virtual environment with just the packages that `xtask/tools/python-NAME.txt` lists.
pub fn environment(name: &str) -> Result<PathBuf> {
    let list = pins(&format!("python-{name}"));
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(fs::read(&list)?);
    cache::install(&format!("python-{name}-{hash:016x}"), |venv| {
        Command::new("python3").args(["-m", "venv"]).arg(venv).run()?;
        let pip = || Command::new(venv.join("bin/pip"));
        let install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "-r"];
        pip().args(install).arg(&list).run()?;
        // Fails if the list lacks a dependency.
        pip().args(["check", "--disable-pip-version-check"]).run()
    })
}
