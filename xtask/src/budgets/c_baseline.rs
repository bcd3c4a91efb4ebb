//! Compiles the plain C sampler that ours is compared with.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use anyhow::{Result, bail};

use crate::{
    firmware::chip::{Chip, M0, M4F},
    paths,
    process::Run,
    setup::arm_gcc,
};

/// The programs that call it.
pub const PROGRAMS: [&str; 2] = ["baseline-c", "flash-c"];

const ENTRY: &str = "nucleus_sample";

/// An object file for `program` to link, with all that the C needs of newlib and libgcc inside.
pub fn object(program: &str, chip: Chip) -> Result<PathBuf> {
    let core: &[&str] = match chip {
        M0 => &["-mcpu=cortex-m0"],
        M4F => &["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"],
        _ => bail!("the C baseline is not built for the {}", chip.title),
    };
    let folder = paths::target().join(chip.target).join("c");
    fs::create_dir_all(&folder)?;
    let object = folder.join(program).with_extension("o");
    arm_gcc::tool("gcc")?
        .args(["-O2", "-mthumb", "-Wall", "-Wextra", "-Werror", "-r", "-nostdlib"])
        .args(core)
        .arg(paths::root().join("embedded-examples/measure/c/nucleus.c"))
        .args(["-lm", "-lc", "-lgcc", "-o"])
        .arg(&object)
        .run()?;
    // So that the C keeps its own `expf` and soft float, and the Rust around it keeps Rust's.
    arm_gcc::tool("objcopy")?.args(["--keep-global-symbol", ENTRY]).arg(&object).run()?;

    // Cargo does not watch the file, but it links again when the name changes.
    let mut hasher = DefaultHasher::new();
    fs::read(&object)?.hash(&mut hasher);
    let named = folder.join(format!("{program}-{:x}.o", hasher.finish()));
    fs::rename(object, &named)?;
    Ok(named)
}
