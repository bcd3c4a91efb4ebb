//! Building for 64-bit Arm Linux and running the result under QEMU.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{cache, debian, qemu, quote, targets};

const GCC: &str = "aarch64-linux-gnu-gcc";
const LINKER: &str = "aarch64-link";
const RUNNER: &str = "aarch64-run";

/// Cargo's variables, each with the launcher that it names.
pub const CARGO_SETTINGS: [(&str, &str); 3] = [
    // The examples' `.npy` reader depends on a crate with some assembly in it.
    ("CC_aarch64_unknown_linux_gnu", LINKER),
    ("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER),
    ("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", RUNNER),
];

/// As much of Debian 12's cross compiler as assembling and linking need.
const PACKAGES: &[&str] = &[
    "cpp-12-aarch64-linux-gnu",
    "gcc-12-aarch64-linux-gnu",
    "binutils-aarch64-linux-gnu",
    "libc6-arm64-cross",
    "libc6-dev-arm64-cross",
    "libgcc-12-dev-arm64-cross",
    "libgcc-s1-arm64-cross",
];

/// Cargo, set up to build and run for [`targets::AARCH64`].
pub fn cargo() -> Result<Command> {
    let (linker, root) = linker_and_root()?;
    let libraries = quote(&root.join("usr/aarch64-linux-gnu"));
    let qemu = quote(&qemu::program("qemu-aarch64")?);
    cache::launcher(LINKER, &linker)?;
    cache::launcher(RUNNER, &format!("{qemu} -L {libraries}"))?;
    let mut cargo = targets::cargo(targets::AARCH64)?;
    for (variable, launcher) in CARGO_SETTINGS {
        cargo.env(variable, cache::bin()?.join(launcher));
    }
    Ok(cargo)
}

/// Runs a program that [`cargo`] has built.
pub fn emulate(program: &Path) -> Result<Command> {
    let mut runner = Command::new(cache::bin()?.join(RUNNER));
    runner.arg(program);
    Ok(runner)
}

/// The linker as shell words, and the folder under which its C library is installed.
fn linker_and_root() -> Result<(String, PathBuf)> {
    if let Some(gcc) = cache::system_program(GCC)?
        && Path::new("/usr/aarch64-linux-gnu/lib/libc.so").exists()
    {
        return Ok((quote(&gcc), "/".into()));
    }
    let root = cache::install("aarch64-gcc-cpp-12", |folder| debian::unpack(folder, PACKAGES))
        .with_context(|| format!("install {GCC} and its C library with your package manager"))?;
    let gcc = debian::command(&root, &format!("{GCC}-12"));
    Ok((format!("{gcc} --sysroot={}", quote(&root)), root))
}
