//! Chooses the board's memory map.

use std::{env, error::Error, fs, path::Path};

/// A micro:bit's RAM. Its 256 KB of flash cannot hold the model, every stage and the grammar compiler.
const NRF51: &str = "MEMORY {
FLASH : ORIGIN = 0x00000000, LENGTH = 320K
RAM : ORIGIN = 0x20000000, LENGTH = 16K
}";

const STM32F405: &str = "MEMORY {
FLASH : ORIGIN = 0x08000000, LENGTH = 1M
RAM : ORIGIN = 0x20000000, LENGTH = 128K
}";

/// `virt` has only RAM, so its first megabyte stands in for flash.
const VIRT: &str = concat!(
    "MEMORY {
FLASH : ORIGIN = 0x80000000, LENGTH = 1M
RAM : ORIGIN = 0x80100000, LENGTH = 32K
}\n",
    include_str!("../../riscv-regions.x")
);

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    let path = Path::new(&out).join("memory.x");
    match env::var("TARGET")?.as_str() {
        "thumbv6m-none-eabi" => fs::write(path, NRF51)?,
        "thumbv7em-none-eabihf" => fs::write(path, STM32F405)?,
        "riscv32imac-unknown-none-elf" => fs::write(path, VIRT)?,
        other => return Err(format!("no board is a {other}: use `cargo xtask firmware`").into()),
    }
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
