//! The C interface on Xtensa, with stock Rust: the component's source gives the host's tokens.
//!
//! LLVM's objects for Xtensa do not link, so this goes by way of assembly. Debian's assembler knows
//! only the ESP8266's instructions, so the code has no register windows and no FPU. An ESP32's
//! firmware has windows, and cannot call it.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result};

use super::{
    Site,
    firmware::{Input, PROGRAMS},
};
use crate::{
    c::{archive, package::ESP_IDF},
    paths,
    process::{Run, cargo_from},
    setup::{chip_gcc, qemu, targets},
};

pub fn run(shared: Option<&Path>) -> Result<()> {
    let site = Site::with(&[&archive::host()?])?;
    let inputs = Input::all(&site, shared)?;
    let (project, output) = (site.path("project"), paths::target().join("c/xtensa"));
    cargo_from(&targets::with_source()?)?
        .current_dir(site.package.join(ESP_IDF).join("rust"))
        .args([
            "rustc",
            "--quiet",
            "--release",
            "-Zbuild-std=core",
            "-Zjson-target-spec",
            "--target",
        ])
        .arg(paths::root().join("embedded-examples/c/xtensa/xtensa-stock.json"))
        .env("CARGO_TARGET_DIR", &output)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTFLAGS", "--emit=asm --cfg=picosampler_c")
        .run()?;
    let gcc = || anyhow::Ok(Command::new(chip_gcc::tool(chip_gcc::XTENSA, "gcc")?));
    // That libgcc leaves soft float and division to the ESP8266's ROM, so we take Rust's.
    for (name, to) in [("picosampler_capi", "interface.s"), ("compiler_builtins", "builtins.s")] {
        fs::write(project.join(to), with_literals_in_place(&assembly_of(name, &output)?))?;
        gcc()?.current_dir(&project).args(["-c", "-mtext-section-literals", to]).run()?;
    }

    let picolibc = chip_gcc::unpacked(chip_gcc::XTENSA)?.join("usr/lib/xtensa-lx106-elf");
    for input in inputs {
        for program in PROGRAMS {
            gcc()?
                .current_dir(&project)
                .args(["-Os", "-mlongcalls", "-DUNCOUNTED", &format!("-DTOKENS={}", input.tokens)])
                .args(
                    [&input.folder, &site.package.join("include")]
                        .map(|it| format!("-I{}", it.display())),
                )
                .args([
                    format!("-isystem{}/include", picolibc.display()),
                    format!("-L{}/lib", picolibc.display()),
                ])
                .args([
                    "-nostdlib",
                    "-Txtensa/linux.ld",
                    "-Wl,--gc-sections,-z,noexecstack",
                    "-o",
                    program,
                ])
                .args([
                    "main.c",
                    &format!("{program}.c"),
                    "xtensa/linux.c",
                    "interface.o",
                    "builtins.o",
                ])
                .args(["-lc", "-lgcc"])
                .run()?;
            let mut qemu = Command::new(qemu::program("qemu-xtensa")?);
            input.expect(qemu.args(["-cpu", "dc233c"]).arg(project.join(program)), program)?;
            eprintln!("Xtensa, {program}, {}: the host's tokens", input.tokens);
        }
    }
    Ok(())
}

/// The newest, since earlier runs leave theirs under other hashes.
fn assembly_of(name: &str, output: &Path) -> Result<String> {
    let newest = paths::with_extension(&output.join("xtensa-stock/release/deps"), "s")?
        .into_iter()
        .filter(|path| path.to_string_lossy().contains(&format!("/deps/{name}-")))
        .max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    Ok(fs::read_to_string(newest.with_context(|| format!("there is no assembly of {name}"))?)?)
}

/// LLVM writes a function's literals before the line that opens its section. They belong after it.
fn with_literals_in_place(assembly: &str) -> String {
    let (mut lines, mut literals) = (Vec::new(), Vec::new());
    for line in assembly.lines() {
        match line.split_whitespace().next() {
            Some(".literal" | ".literal_position") => literals.push(line),
            Some(".section" | ".text") => lines.push(line),
            _ => lines.extend(literals.drain(..).chain([line])),
        }
    }
    lines.join("\n") + "\n"
}
