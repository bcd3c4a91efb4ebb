//! Tools from conda-forge.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{cache, pins};
use crate::{paths, process::Run};

/// The llama.cpp build that the benchmarks are written against.
pub const LLAMA_BUILD: &str = "9222";

/// The prefix that holds llama.cpp's `include` and `lib`.
pub fn llama_cpp() -> Result<PathBuf> {
    prefix(&format!("llama.cpp-{LLAMA_BUILD}"), &[&format!("llama.cpp={LLAMA_BUILD}=cpu*")])
}

/// Binaryen's optimiser.
pub fn wasm_opt() -> Result<PathBuf> {
    cache::expose(&prefix("binaryen-121", &["binaryen=121"])?, "wasm-opt")
}

/// The sysroot of the oldest Rust that the crate's manifest claims to support.
pub fn oldest_rust() -> Result<PathBuf> {
    let manifest = fs::read_to_string(paths::root().join("Cargo.toml"))?;
    let version = manifest
        .lines()
        .find_map(|line| line.strip_prefix("rust-version = \"")?.split('"').next())
        .context("Cargo.toml states no rust-version")?;
    prefix(&format!("rust-{version}"), &[&format!("rust={version}")])
}

/// The prefix that holds the standard library's source, under `lib/rustlib/src`.
pub fn rust_source(version: &str) -> Result<PathBuf> {
    prefix(&format!("rust-src-{version}"), &["--no-deps", &format!("rust-src={version}")])
}

/// Installs `packages` in the cache, under `name`. On x86-64 Linux, where the tests run, the list
/// `conda-NAME` pins the build of each dependency; the library's source has none.
pub fn prefix(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let is_pinned =
        cfg!(all(target_os = "linux", target_arch = "x86_64")) && !packages.contains(&"--no-deps");
    let list = is_pinned.then(|| pins(&format!("conda-{name}")));
    // In a subfolder, because micromamba refuses a folder that it did not create.
    let prefix = |folder: &Path| folder.join("env");
    let folder = cache::install(name, |folder| {
        let micromamba = paths::which("micromamba").context(
            "micromamba is needed to fetch it from conda-forge: install micromamba \
             (https://mamba.readthedocs.io), put it on PATH and run this again",
        )?;
        Command::new(micromamba)
            .args(["create", "--quiet", "--yes", "--override-channels", "-c", "conda-forge", "-p"])
            .arg(prefix(folder))
            .args(list.iter().map(|list| format!("--file={}", list.display())))
            .args(packages)
            .run()
    })?;
    Ok(prefix(&folder))
}
