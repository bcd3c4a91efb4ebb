//! The C toolchain for Cortex-M, with newlib: the system's, or else Debian 12's in the cache.

use std::process::Command;

use anyhow::{Context, Result};

use super::{cache, debian, quote};

const GCC: &str = "arm-none-eabi-gcc";

/// Only the upstream versions are pinned, since Debian withdraws a revision when it makes the next.
const PACKAGES: &[&str] = &[
    "gcc-arm-none-eabi=15:12.2.rel1-*",
    "binutils-arm-none-eabi=2.40-*",
    "libnewlib-arm-none-eabi=3.3.0-*",
    "libnewlib-dev=3.3.0-*",
    "libisl23",
    "libmpc3",
    "libmpfr6",
];

/// The program `arm-none-eabi-NAME`, such as `gcc` or `objcopy`.
pub fn tool(name: &str) -> Result<Command> {
    let name = format!("arm-none-eabi-{name}");
    if let Some(path) = cache::system_program(&name)? {
        return Ok(Command::new(path));
    }
    let root = cache::install("arm-gcc-12.2-newlib-3.3", |folder| debian::unpack(folder, PACKAGES))
        .with_context(|| format!("install {GCC} and newlib with your package manager"))?;
    let mut words = debian::command(&root, &name);
    if name == GCC {
        // Installing the packages would have linked these into the compiler's own folders.
        let headers = quote(&root.join("usr/include/newlib"));
        let libraries = quote(&root.join("usr/lib/arm-none-eabi/newlib"));
        words += &format!(" -isystem {headers} -B {libraries}");
    }
    Ok(Command::new(cache::launcher(&name, &words)?))
}
