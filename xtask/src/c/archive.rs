//! The archives. Each holds one object, in which only `picosampler_*` is visible.
//!
//! Cargo's own archive also has `memcpy`, soft float and a panic handler, which would clash with
//! the C library's or another Rust library's. So we take only the object that link-time optimisation
//! makes, and the firmware's toolchain gives it those routines as it does for C.

use std::{
    fs, iter,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    paths,
    process::{Run, cargo},
    setup::targets,
};

/// The RP2350's ABI in pico-sdk: the FPU does the arithmetic, and floats are passed as integers.
pub const SOFTFP: &str = "thumbv8m.main-none-eabi-softfp";
pub const THUMBV8M_SOFT: &str = "thumbv8m.main-none-eabi";
/// The ESP32-P4's.
pub const RISCV32IMAFC: &str = "riscv32imafc-unknown-none-elf";

const CHIPS: [&str; 7] = [
    targets::THUMBV6M,
    targets::THUMBV7EM,
    targets::THUMBV8M,
    THUMBV8M_SOFT,
    SOFTFP,
    targets::RISCV32IMC,
    RISCV32IMAFC,
];

pub const FILE: &str = "libpicosampler.a";

pub fn host() -> Result<String> {
    Command::new("rustc").args(["--print", "host-tuple"]).read()
}

/// Every archive's folder in `lib`.
pub fn names() -> Result<Vec<String>> {
    Ok(iter::once(host()?).chain(CHIPS.map(String::from)).collect())
}

/// Builds the archive `name`, unless it is up to date, and returns it.
pub fn build(name: &str) -> Result<PathBuf> {
    // A folder for each, so that Cargo lets them be built side by side.
    let folder = paths::target().join("c").join(name);
    let (object, archive) = (folder.join("picosampler.o"), folder.join(FILE));
    let target = if name == SOFTFP { THUMBV8M_SOFT } else { name };
    let is_host = !CHIPS.contains(&name);
    let mut cargo = if is_host { cargo() } else { targets::cargo(target)? };
    cargo
        .args(["rustc", "--quiet", "--package=picosampler-capi", "--target", target])
        .args(["--profile=c", "--crate-type=staticlib", "--"])
        .arg(format!("--emit=obj={}", object.display()))
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_PROFILE_C_OPT_LEVEL", if is_host { "3" } else { "s" })
        // Never the user's, which may name a CPU that the package's users lack.
        .env("CARGO_ENCODED_RUSTFLAGS", if name == SOFTFP { "-Ctarget-cpu=cortex-m33" } else { "" })
        .run()?;
    wrap(&object, &archive)?;
    if is_host {
        hide_std(&archive)?;
    }
    Ok(archive)
}

/// A host's archive has `std`, to detect AVX2, and that shows a few names that every Rust library has.
fn hide_std(archive: &Path) -> Result<()> {
    let libraries = Command::new("rustc").args(["--print", "target-libdir"]).read()?;
    Command::new(Path::new(&libraries).with_file_name("bin").join("rust-objcopy"))
        .args([
            "--wildcard",
            "--keep-global-symbol=picosampler_*",
            "--keep-global-symbol=_picosampler_*",
        ])
        // Or the linker would drop a hidden section in favour of another library's.
        .args(["--remove-section=.group", "--strip-debug"])
        .arg(archive)
        .run()
}

/// Makes `archive` hold just `object`.
pub fn wrap(object: &Path, archive: &Path) -> Result<()> {
    if archive.exists() {
        fs::remove_file(archive)?;
    }
    Command::new("ar")
        .arg("rcsD")
        .args([archive, object])
        .run()
        .context("GNU's or LLVM's ar is needed")
}
