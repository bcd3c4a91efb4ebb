//! The emulated machines' memory maps.

use std::{env, fs, path::Path};

use crate::Result;

/// Links a chip's programs with 4 MB of flash and 16 KB of RAM, or for `large` with 1 MB.
pub fn write(out: &Path, large: &[&str]) -> Result {
    let (flash, ram, regions): (u32, u32, _) = match env::var("CARGO_CFG_TARGET_ARCH")?.as_str() {
        "arm" => (0, 0x2000_0000, ""),
        "riscv32" => (0x8000_0000, 0x8040_0000, include_str!("../../riscv-regions.x")),
        _ => return Ok(()),
    };
    let large = large.iter().map(|name| (format!("-bin={name}"), "1M"));
    // The linker takes the first `memory.x` that it finds.
    for (scope, size) in large.chain([(String::new(), "16K")]) {
        let flash = format!("FLASH : ORIGIN = {flash}, LENGTH = 4M");
        let ram = format!("RAM : ORIGIN = {ram}, LENGTH = {size}");
        let folder = out.join(size);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("memory.x"), format!("MEMORY {{\n{flash}\n{ram}\n}}\n{regions}"))?;
        println!("cargo::rustc-link-arg{scope}=-L{}", folder.display());
    }
    // For the build script of `checks`.
    println!("cargo::metadata=memory={}", out.join("16K").display());
    println!("cargo::rustc-link-arg=-Tlink.x");
    Ok(())
}
