//! Installing into the user's cache, safely against interruption and other runs.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::quote;
use crate::{paths, process::Run};

/// Written last, so a folder without it is the remains of an interrupted run.
const COMPLETE: &str = ".complete";

/// Returns the cache's folder `name`, which `fill` fills the first time.
/// Put the version in the name, so that a new version is installed afresh.
pub fn install(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    if let Some(folder) = installed(name)? {
        return Ok(folder);
    }
    let _lock = lock(name)?;
    // Whoever held the lock may have installed it.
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
    let (path, script) = (bin()?.join(name), format!("#!/bin/sh\nexec {command} \"$@\"\n"));
    if !fs::read(&path).is_ok_and(|old| old == script.as_bytes()) {
        let _lock = lock("bin")?;
        let draft = bin()?.join(".draft");
        write_script(&draft, &script)?;
        // Renaming leaves a running copy undisturbed.
        fs::rename(draft, &path)?;
    }
    Ok(path)
}

/// A child does the writing. Were the file open here, whatever another thread starts would inherit
/// it for a moment, and running the script then would fail with "Text file busy".
fn write_script(path: &Path, script: &str) -> Result<()> {
    const WRITE: &str = r#"printf %s "$1" > "$0" && chmod 755 "$0""#;
    Command::new("sh").args(["-c", WRITE]).arg(path).arg(script).run()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_runs_at_once_while_other_threads_start_programs() {
        let folder = paths::target().join("script-test");
        paths::make_empty(&folder).unwrap();
        std::thread::scope(|scope| {
            for path in (0..8).map(|thread| folder.join(thread.to_string())) {
                scope.spawn(move || {
                    for round in 0..60 {
                        write_script(&path, &format!("#!/bin/sh\necho '%s $0 {round}'\n")).unwrap();
                        let output = Command::new(&path).read().unwrap();
                        assert_eq!(output.trim(), format!("%s $0 {round}"));
                    }
                });
            }
        });
    }
}
