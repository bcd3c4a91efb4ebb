//! Cross targets: from rustup, or else compiled from source into a copy of the toolchain.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{cache, conda};
use crate::{
    paths,
    process::{self, Run},
};

pub const THUMBV6M: &str = "thumbv6m-none-eabi";
pub const THUMBV7EM: &str = "thumbv7em-none-eabihf";
pub const THUMBV8M: &str = "thumbv8m.main-none-eabihf";
pub const RISCV32IMC: &str = "riscv32imc-unknown-none-elf";
pub const RISCV32IMAC: &str = "riscv32imac-unknown-none-elf";
pub const WASM32: &str = "wasm32-unknown-unknown";
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";

/// A Cargo that accepts `--target TARGET`, which the caller adds.
pub fn cargo(target: &str) -> Result<Command> {
    let _lock = cache::lock("targets")?;
    // Once the copy exists it serves every target, so that one `PATH` works for all.
    if private_toolchain()?.is_none() && (has_target(&sysroot()?, target) || rustup_adds(target)) {
        return Ok(process::cargo());
    }
    let toolchain = cache::install(&private_name()?, copy_toolchain)?;
    if !has_target(&toolchain, target) {
        build_standard_library(&toolchain, target)?;
    }
    process::cargo_from(&toolchain)
}

/// The sysroot of our copy of the toolchain, if one was ever needed.
pub fn private_toolchain() -> Result<Option<PathBuf>> {
    cache::installed(&private_name()?)
}

/// The sysroot of another copy of the toolchain, for `-Zbuild-std`: it has the library's source.
pub fn with_source() -> Result<PathBuf> {
    cache::install(&format!("rust-with-source-{}", rust_version()?), copy_toolchain)
}

fn private_name() -> Result<String> {
    Ok(format!("cross-rust-{}", rust_version()?))
}

fn rust_version() -> Result<String> {
    let line = Command::new("rustc").arg("--version").read()?;
    Ok(line.split(' ').nth(1).context("rustc printed no version")?.to_owned())
}

fn sysroot() -> Result<PathBuf> {
    Ok(Command::new("rustc").args(["--print", "sysroot"]).read()?.into())
}

fn libraries(sysroot: &Path, target: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(target).join("lib")
}

fn has_target(sysroot: &Path, target: &str) -> bool {
    paths::with_extension(&libraries(sysroot, target), "rlib").is_ok_and(|found| !found.is_empty())
}

/// Looks at the result, because rustup may be absent, offline, or not the owner of this `rustc`.
fn rustup_adds(target: &str) -> bool {
    Command::new("rustup").args(["target", "add", target]).run().is_ok()
        && sysroot().is_ok_and(|sysroot| has_target(&sysroot, target))
}

fn copy_toolchain(copy: &Path) -> Result<()> {
    let (sysroot, source) = (sysroot()?, conda::rust_source(&rust_version()?)?);
    let copy_into = |from: PathBuf, to: &Path| Command::new("cp").arg("-a").arg(from).arg(to).run();
    copy_into(sysroot.join("bin"), copy)?;
    copy_into(sysroot.join("lib"), copy)?;
    copy_into(source.join("lib/rustlib/src"), &copy.join("lib/rustlib"))
}

/// Builds an empty crate with `-Zbuild-std`, and keeps its dependencies as the target's libraries.
fn build_standard_library(toolchain: &Path, target: &str) -> Result<()> {
    eprintln!("compiling the standard library for {target}");
    let seed = toolchain.join("seed");
    paths::make_empty(&seed)?;
    fs::create_dir(seed.join("src"))?;
    fs::write(seed.join("src/lib.rs"), "#![no_std]\n")?;
    fs::write(seed.join("Cargo.toml"), "[package]\nname='seed'\nedition='2024'\n[workspace]\n")?;
    let crates: &[&str] = match target {
        WASM32 => &["-Zbuild-std=std,panic_abort,test"],
        AARCH64 => &["-Zbuild-std=std,test"],
        _ => &["-Zbuild-std=core,alloc", "-Zbuild-std-features=compiler-builtins-mem"],
    };
    process::cargo_from(toolchain)?
        .current_dir(&seed)
        .args(["build", "--quiet", "--release", "--target-dir", "target", "--target", target])
        .args(crates)
        .env("RUSTC_BOOTSTRAP", "1")
        // Bitcode lets users of the libraries turn on LTO.
        .env("RUSTFLAGS", "-Cembed-bitcode=yes -Zforce-unstable-if-unmarked")
        .run()?;

    // Gathered aside and renamed, so that a target is either whole or absent.
    let gathered = seed.join("gathered");
    fs::create_dir(&gathered)?;
    let built = seed.join("target").join(target).join("release/deps");
    for library in paths::with_extension(&built, "rlib")? {
        let name = library.file_name().unwrap_or_default();
        if !name.to_string_lossy().starts_with("libseed-") {
            fs::rename(&library, gathered.join(name))?;
        }
    }
    paths::make_empty(&libraries(toolchain, target))?;
    fs::rename(gathered, libraries(toolchain, target))?;
    Ok(fs::remove_dir_all(seed)?)
}
