//! The archives. Each holds one object, in which only `picosampler_*` is visible.
//!
//! Cargo's own archive also has `memcpy`, soft float and a panic handler, which would clash with
//! the C library's or another Rust library's. So we take only the object that link-time optimisation
//! makes, and the firmware's toolchain gives it those routines as it does for C.

use std::{
    fs, iter,
    path::{Path, PathBuf},
    process::{self, Command},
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

/// A host's archive has `std`, to detect AVX2, and with it names that every Rust library has. Once
/// they are hidden, the linker must not drop their group in favour of another library's.
const FOR_HOSTS: &[&str] =
    &["--wildcard", "--keep-global-symbol=picosampler_*", "--remove-section=.group"];
/// newlib has no such note, and the linker warns if only some objects do.
const FOR_CHIPS: &[&str] = &["--remove-section=.note.GNU-stack"];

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
    let cpu = if name == SOFTFP { "\x1f-Ctarget-cpu=cortex-m33" } else { "" };
    let mut cargo = if is_host { cargo() } else { targets::cargo(target)? };
    cargo
        .args(["rustc", "--quiet", "--package=picosampler-capi", "--target", target])
        .args(["--profile=c", "--crate-type=staticlib", "--"])
        .arg(format!("--emit=obj={}", object.display()))
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_PROFILE_C_OPT_LEVEL", if is_host { "3" } else { "s" })
        // Never the user's, which may name a CPU that the package's users lack.
        .env("CARGO_ENCODED_RUSTFLAGS", format!("--cfg=picosampler_c{cpu}"))
        .run()?;
    let draft = folder.join(format!("{}.a", process::id()));
    let mut ar = Command::new("ar");
    ar.arg("rcsD").args([&draft, &object]).run().context("GNU's or LLVM's ar is needed")?;
    objcopy()?
        .arg("--strip-debug")
        .args(if is_host { FOR_HOSTS } else { FOR_CHIPS })
        .arg(&draft)
        .run()?;
    // Renaming leaves another run's copying undisturbed.
    fs::rename(draft, &archive)?;
    Ok(archive)
}

/// Rust's own, which knows every target.
fn objcopy() -> Result<Command> {
    let libraries =
        Path::new(&Command::new("rustc").args(["--print", "sysroot"]).read()?).join("lib");
    let mut command =
        Command::new(libraries.join("rustlib").join(host()?).join("bin/rust-objcopy"));
    command.env("LD_LIBRARY_PATH", &libraries);
    Ok(command)
}
