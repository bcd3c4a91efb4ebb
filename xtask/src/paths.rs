//! Where the checkout, its build output and the user's cache are.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};

/// The top of the checkout.
pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when checkouts share a target folder.
    let mut xtask = from_env("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    xtask.pop();
    xtask
}

/// The build output of every crate in the checkout.
pub fn target() -> PathBuf {
    from_env("CARGO_TARGET_DIR").unwrap_or_else(|| root().join("target"))
}

/// The folder for tools and slow builds, which checkouts share.
pub fn cache() -> Result<PathBuf> {
    let user_cache = || from_env("XDG_CACHE_HOME").or(env::home_dir().map(|d| d.join(".cache")));
    from_env("PICOSAMPLER_CACHE")
        .or_else(|| Some(user_cache()?.join("picosampler")))
        .context("there is no home folder: set PICOSAMPLER_CACHE")
}

/// The build output of `benches/peers`, which takes minutes and so outlives `cargo clean`.
pub fn peers_target() -> Result<PathBuf> {
    Ok(cache()?.join("target/peers"))
}

/// The benchmarks' generated files and their C++ program. The folder is created.
pub fn bench_output() -> Result<PathBuf> {
    let folder = target().join("bench");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Finds a program on `PATH`.
pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// The entries of a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)
        .with_context(|| format!("cannot read {}", folder.display()))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The entries of a folder that have this extension, sorted.
pub fn with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = list(folder)?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(paths)
}

/// Creates a folder, or empties the one that is there.
pub fn make_empty(folder: &Path) -> Result<()> {
    let context = || format!("cannot prepare {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(context)?;
    }
    fs::create_dir_all(folder).with_context(context)
}

/// Absolute, because commands run in other folders.
fn from_env(variable: &str) -> Option<PathBuf> {
    path::absolute(env::var_os(variable)?).ok()
}
