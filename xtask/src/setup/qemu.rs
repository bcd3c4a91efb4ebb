//! QEMU: the system's, or else Debian's packages unpacked in the cache.

use std::{path::PathBuf, process::Command};

use anyhow::{Context, Result};

use super::{cache, debian};
use crate::process::Run;

/// The emulators that [`program`] provides.
pub const PROGRAMS: [&str; 4] =
    ["qemu-system-arm", "qemu-system-riscv32", "qemu-aarch64", "qemu-xtensa"];

/// QEMU, and the libraries it needs that a Debian 12 build machine tends to lack.
const PACKAGES: &[&str] = &[
    "qemu-system-arm",
    "qemu-system-misc",
    "qemu-user",
    "libcapstone4",
    "libdaxctl1",
    "libfdt1",
    "libibverbs1",
    "libkmod2",
    "libndctl6",
    "libnl-3-200",
    "libnl-route-3-200",
    "libpmem1",
    "librdmacm1",
    "libslirp0",
    "libvdeplug2",
];

/// One of [`PROGRAMS`].
pub fn program(name: &str) -> Result<PathBuf> {
    match cache::system_program(name)? {
        Some(path) => Ok(path),
        None => unpacked(name).with_context(|| format!("install {name} with your package manager")),
    }
}

fn unpacked(name: &str) -> Result<PathBuf> {
    let folder = cache::install("qemu", |folder| debian::unpack(folder, PACKAGES))?;
    let launcher = cache::launcher(name, &debian::command(&folder, name))?;
    // A missing library shows here, rather than as a puzzling failure of a test.
    Command::new(&launcher).arg("--version").read()?;
    Ok(launcher)
}
