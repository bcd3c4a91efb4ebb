//! Node, the npm packages that build and test `wasm/`, and browsers.

use std::{env, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};

use super::cache;
use crate::{paths, process::Run, wasm};

/// Node, in `wasm/`, with the packages of that folder's lock file installed.
pub fn node() -> Result<Command> {
    let program = paths::which("node").context("install Node 20.19 or later, with npm")?;
    let (lock, installed) = ("package-lock.json", "node_modules/.installed-lock.json");
    let [lock, installed] = [lock, installed].map(|file| wasm::folder().join(file));
    if fs::read(&installed).ok() != Some(fs::read(&lock)?) {
        Command::new("npm")
            .current_dir(wasm::folder())
            .args(["ci", "--include=dev", "--no-audit", "--no-fund", "--prefer-offline"])
            .run()?;
        fs::copy(lock, installed)?;
    }
    let mut command = Command::new(program);
    command.current_dir(wasm::folder());
    Ok(command)
}

/// A program written in JavaScript from those packages, such as `tsc`.
pub fn tool(name: &str) -> Result<Command> {
    let mut command = node()?;
    command.arg(format!("node_modules/.bin/{name}"));
    Ok(command)
}

/// The browser that `CHROMIUM` names, or the one on `PATH`, or else Debian's, newly installed.
pub fn chromium() -> Result<PathBuf> {
    browser("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"])
}

/// The same for Firefox, and `FIREFOX`.
pub fn firefox() -> Result<PathBuf> {
    browser("FIREFOX", &["firefox-esr", "firefox"])
}

/// The first of the `programs` is also the name of Debian's package.
fn browser(variable: &str, programs: &[&str]) -> Result<PathBuf> {
    let (find, package) = (|| programs.iter().copied().find_map(paths::which), programs[0]);
    let _lock = cache::lock("browsers")?;
    if let Some(path) = env::var_os(variable).map(PathBuf::from).or_else(find) {
        return Ok(path);
    }
    // It needs too many libraries to be unpacked privately.
    for args in [&["update"][..], &["install", "--yes", "--no-install-recommends", package]] {
        Command::new("apt-get")
            .arg("-qq")
            .args(args)
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()
            .with_context(|| format!("install {package}, or set {variable} to its path"))?;
    }
    find().with_context(|| format!("Debian's {package} package put no browser on PATH"))
}
