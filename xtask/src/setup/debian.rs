//! Unpacking Debian packages privately, which needs no root and leaves the system alone.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use super::quote;
use crate::{paths, process::Run};

/// Unpacks `packages`, without their dependencies, into `folder`.
pub fn unpack(folder: &Path, packages: &[&str]) -> Result<()> {
    ensure!(paths::which("apt-get").is_some(), "this system has no apt-get");
    // A package index of our own: the system's may be absent, stale or read-only.
    let scratch = folder.join("apt");
    fs::create_dir_all(scratch.join("lists/partial"))?;
    let apt_get = || {
        let mut command = Command::new("apt-get");
        command
            .current_dir(&scratch)
            .arg("-qq")
            .arg(format!("-oDir::State::Lists={}/lists", scratch.display()))
            .arg(format!("-oDir::Cache={}", scratch.display()));
        command
    };
    apt_get().arg("update").run()?;
    apt_get().arg("download").args(packages).run()?;
    for package in paths::with_extension(&scratch, "deb")? {
        Command::new("dpkg").arg("-x").arg(package).arg(folder).run()?;
    }
    Ok(fs::remove_dir_all(scratch)?)
}

/// Shell words that run `program` from an unpacked `folder`, with the libraries there.
pub fn command(folder: &Path, program: &str) -> String {
    let libraries = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    format!(
        "env LD_LIBRARY_PATH={}:{} {}",
        quote(&folder.join("usr").join(&libraries)),
        quote(&folder.join(&libraries)),
        quote(&folder.join("usr/bin").join(program)),
    )
}
