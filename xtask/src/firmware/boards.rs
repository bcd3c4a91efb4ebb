//! Building the crates of `embedded-examples/boards`.

use std::{fs, path::PathBuf};

use anyhow::Result;

use crate::{
    paths,
    process::Run,
    setup::{cache, targets},
};

/// The boards' build output. HALs take minutes, so it outlives `cargo clean`.
pub fn target_folder() -> Result<PathBuf> {
    Ok(paths::cache()?.join("target/firmware"))
}

/// Builds the crate in the folder `name`, and returns its program `binary`.
pub fn build(name: &str, binary: &str, target: &str) -> Result<PathBuf> {
    let profile = profile(name);
    let mut cargo = targets::cargo(target)?;
    // Checkouts share the build folder, so each takes a copy before another may build.
    let _lock = cache::lock("firmware")?;
    cargo
        .current_dir(root().join(name))
        .env("CARGO_TARGET_DIR", target_folder()?)
        .args(["build", "--quiet", "--profile", profile, "--target", target])
        .run()?;
    let folder = paths::target().join("boards").join(target);
    fs::create_dir_all(&folder)?;
    let (draft, copy) = (folder.join(".draft"), folder.join(binary));
    fs::copy(target_folder()?.join(target).join(profile).join(binary), &draft)?;
    // Renaming leaves a running copy undisturbed.
    fs::rename(draft, &copy)?;
    Ok(copy)
}

/// The profile of the crate in the folder `name`.
pub fn profile(name: &str) -> &'static str {
    if name == "qemu" { "smallest" } else { "release" }
}

fn root() -> PathBuf {
    paths::root().join("embedded-examples/boards")
}
