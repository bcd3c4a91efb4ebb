//! What users of a release rely on: its features, and its API.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};

use super::{
    CORE,
    consumer::{Scratch, unpack},
};
use crate::{
    paths,
    process::{Run, cargo},
    setup::{self, targets},
};

/// No feature and each one alone, on the host and, but for `std`, on a Cortex-M0.
pub fn each_feature() -> Result<()> {
    let manifest = fs::read_to_string(paths::root().join("Cargo.toml"))?;
    let (_, table) = manifest.split_once("[features]\n").context("Cargo.toml has no features")?;
    let lines = table.lines().take_while(|line| !line.is_empty());
    let names =
        lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = "));
    for feature in names.map(|(name, _)| if name == "default" { "" } else { name }) {
        let check = ["check", "--quiet", CORE, "--no-default-features", "--features", feature];
        cargo().args(check).run()?;
        if feature != "std" {
            targets::cargo(targets::THUMBV6M)?
                .args(check)
                .args(["--target", targets::THUMBV6M])
                .run()?;
        }
    }
    Ok(())
}

/// Compares the API with that of each release in `tests/frozen`, with all features and with none.
pub fn semver() -> Result<()> {
    let releases = paths::with_extension(&paths::root().join("tests/frozen"), "crate")?;
    ensure!(!releases.is_empty(), "tests/frozen holds no release");
    let (checker, scratch) = (setup::semver_checks()?, Scratch::new()?);
    for release in releases {
        unpack(&release, &scratch.0)?;
        for features in ["--all-features", "--only-explicit-features"] {
            // Whatever the version numbers say, a release may only add.
            Command::new(&checker)
                .current_dir(paths::root())
                .args(["semver-checks", CORE, "--release-type=minor", features, "--baseline-root"])
                .arg(&scratch.0)
                .run()?;
        }
    }
    Ok(())
}
