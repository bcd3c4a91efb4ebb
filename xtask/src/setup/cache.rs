//! Installing into the user's cache, safely against interruption and other runs.

use std::{
    fs::{self, File, TryLockError},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::quote;
use crate::paths;

/// Written last, so a folder without it is the remains of an interrupted run.
const COMPLETE: &str = ".complete";

/// Returns the cache's folder `name`, which `fill` fills the first time.
/// Put the version in the name, so that a new version is installed afresh.
pub fn install(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let _lock = lock(name)?;
    if let Some(folder) = installed(name)? {
        return Ok(folder);
    }
    eprintln!("installing {name}");
    let folder = paths::cache()?.join(name);
    paths::make_empty(&folder)?;
    fill(&folder).with_context(|| format!("cannot install {name}"))?;
    File::create(folder.join(COMPLETE))?;
    Ok(folder)
}

/// The folder `name`, if [`install`] has finished it.
pub fn installed(name: &str) -> Result<Option<PathBuf>> {
    let folder = paths::cache()?.join(name);
    Ok(folder.join(COMPLETE).exists().then_some(folder))
}

/// Keeps other runs waiting until the file is dropped or this process ends.
pub fn lock(name: &str) -> Result<File> {
    let file = File::create(subfolder("locks")?.join(name))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            eprintln!("waiting for another run to finish with {name}");
            file.lock()?;
        }
        other => other?,
    }
    Ok(file)
}

/// The folder of launchers that `cargo xtask env` puts on `PATH`.
pub fn bin() -> Result<PathBuf> {
    subfolder("bin")
}

/// Writes the launcher `name`, which runs the shell words `command` with its own arguments added.
pub fn launcher(name: &str, command: &str) -> Result<PathBuf> {
    let _lock = lock("bin")?;
    let (draft, path) = (bin()?.join(".draft"), bin()?.join(name));
    fs::write(&draft, format!("#!/bin/sh\nexec {command} \"$@\"\n"))?;
    fs::set_permissions(&draft, fs::Permissions::from_mode(0o755))?;
    // Renaming leaves a running copy undisturbed.
    fs::rename(draft, &path)?;
    Ok(path)
}

/// Gives the program `name` in `prefix/bin` a launcher, and returns that.
pub fn expose(prefix: &Path, name: &str) -> Result<PathBuf> {
    launcher(name, &quote(&prefix.join("bin").join(name)))
}

/// Finds a program that is on `PATH` and is not one of our launchers.
pub fn system_program(name: &str) -> Result<Option<PathBuf>> {
    let launchers = bin()?;
    Ok(paths::which(name).filter(|path| !path.starts_with(launchers)))
}

fn subfolder(name: &str) -> Result<PathBuf> {
    let folder = paths::cache()?.join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}
