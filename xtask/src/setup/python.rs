//! Python's linters and other packages, in virtual environments.

use std::{path::PathBuf, process::Command};

use anyhow::Result;

use super::cache;
use crate::process::Run;

/// Pinned, so that a new release's rules cannot fail an unchanged checkout.
/// NumPy is here for its type hints.
const PACKAGES: [&str; 3] = ["ruff==0.17.8", "mypy==2.5.0", "numpy==2.4.6"];

/// `ruff` or `mypy`.
pub fn tool(name: &str) -> Result<PathBuf> {
    cache::expose(&environment(&PACKAGES)?, name)
}

/// A virtual environment with these packages, each given as `NAME==VERSION`.
pub fn environment(packages: &[&str]) -> Result<PathBuf> {
    let folder = format!("python-{}", packages.join("-").replace("==", "-"));
    cache::install(&folder, |venv| {
        Command::new("python3").args(["-m", "venv"]).arg(venv).run()?;
        Command::new(venv.join("bin/pip"))
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(packages)
            .run()
    })
}
