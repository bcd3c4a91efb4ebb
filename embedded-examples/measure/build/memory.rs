//! The emulated machines' memory maps.

use std::{fs, path::Path};

use crate::Result;

/// Gives the baseline 1 MB of RAM, and every other program 16 KB. All have 4 MB of flash.
pub fn write(out: &Path, target: &str) -> Result {
    let is_riscv = target.starts_with("riscv");
    let (flash, ram): (u32, u32) =
        if is_riscv { (0x8000_0000, 0x8040_0000) } else { (0, 0x2000_0000) };
    // The linker takes the first `memory.x` that it finds.
    for (scope, size) in [("-bin=baseline", "1M"), ("", "16K")] {
        let mut script = format!(
            "MEMORY {{\nFLASH : ORIGIN = {flash}, LENGTH = 4M\nRAM : ORIGIN = {ram}, LENGTH = {size}\n}}\n"
        );
        if is_riscv {
            script += include_str!("../../riscv-regions.x");
        }
        let folder = out.join(size);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("memory.x"), script)?;
        println!("cargo::rustc-link-arg{scope}=-L{}", folder.display());
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
    Ok(())
}
