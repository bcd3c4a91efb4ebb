//! Debian's C toolchains for RISC-V and Xtensa, with picolibc, in the cache. CI needs neither.

use std::path::PathBuf;

use anyhow::Result;

use super::{cache, debian};

/// A toolchain's prefix, and its name in Debian's packages.
#[derive(Clone, Copy)]
pub struct Toolchain(&'static str, &'static str);

pub const RISCV: Toolchain = Toolchain("riscv64-unknown-elf", "riscv64-unknown-elf");
/// The ESP8266's: the only one that Debian has. It knows no register windows and no FPU.
pub const XTENSA: Toolchain = Toolchain("xtensa-lx106-elf", "xtensa-lx106");

/// The program `PREFIX-NAME`, such as `gcc` or `as`.
pub fn tool(toolchain: Toolchain, name: &str) -> Result<PathBuf> {
    let program = format!("{}-{name}", toolchain.0);
    cache::launcher(&program, &debian::command(&unpacked(toolchain)?, &program))
}

/// The folder that stands for `/`.
pub fn unpacked(Toolchain(prefix, debian): Toolchain) -> Result<PathBuf> {
    let own = [format!("gcc-{debian}"), format!("binutils-{debian}"), format!("picolibc-{prefix}")];
    let packages: Vec<_> =
        own.iter().map(String::as_str).chain(["libisl23", "libmpc3", "libmpfr6"]).collect();
    cache::install(&format!("gcc-{prefix}"), |folder| debian::unpack(folder, &packages))
}
