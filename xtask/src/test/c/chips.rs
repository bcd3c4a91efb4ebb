//! The archives that CI leaves out, each on its core in QEMU.

use std::{path::Path, process::Command};

use anyhow::Result;

use super::{
    Site,
    firmware::{Board, Input, PROGRAMS, semihosted},
    host::check_symbols,
};
use crate::{
    c::archive::{self, RISCV32IMAFC, SOFTFP, THUMBV8M_SOFT},
    setup::{chip_gcc, qemu, targets},
};

const M33: Board = Board {
    title: "Cortex-M33",
    archive: targets::THUMBV8M,
    flags: "-mcpu=cortex-m33 -mfloat-abi=hard",
    link_flags: "-Wl,--defsym=FLASH_AT=0x10000000,--defsym=RAM_AT=0x38000000",
    machine: "mps2-an505",
    megahertz: 20,
};

const BOARDS: [Board; 4] = [
    M33,
    Board {
        title: "Cortex-M33 with pico-sdk's flags",
        archive: SOFTFP,
        flags: "-mcpu=cortex-m33 -mthumb -march=armv8-m.main+fp+dsp -mfloat-abi=softfp -mcmse",
        ..M33
    },
    Board {
        title: "Cortex-M33 without FPU",
        archive: THUMBV8M_SOFT,
        flags: "-mcpu=cortex-m33",
        ..M33
    },
    Board {
        title: "Cortex-M4 with softfp",
        archive: targets::THUMBV6M,
        flags: "-mcpu=cortex-m4 -mfloat-abi=softfp",
        ..super::firmware::M4F
    },
];

/// Each RISC-V archive, and flags that must pick it.
pub const RISCV: [(&str, &str); 2] = [
    (targets::RISCV32IMC, "-march=rv32imac -mabi=ilp32"),
    (RISCV32IMAFC, "-march=rv32imafc -mabi=ilp32f"),
];

pub fn run(shared: Option<&Path>) -> Result<()> {
    let site = Site::whole()?;
    for name in archive::names()?.iter().skip(1) {
        check_symbols(&site.archive(name), false)?;
    }
    for input in Input::all(&site, shared)? {
        for board in BOARDS {
            let built = input.build_for(&site, &board, &[])?;
            for program in PROGRAMS {
                let instructions = input.check(&board, &built.join(program), program)?;
                eprintln!(
                    "{}, {program}, {}: {instructions} instructions a step",
                    board.title, input.tokens
                );
            }
        }
        for (archive, flags) in RISCV {
            let built = input.build(&site, archive, &riscv_settings(flags)?)?;
            for program in PROGRAMS {
                input.expect(&mut riscv_qemu(&built.join(program))?, program)?;
                eprintln!("{archive}, {program}, {}: the host's tokens", input.tokens);
            }
        }
    }
    Ok(())
}

/// For CMake, to build for QEMU's `virt` with picolibc.
pub fn riscv_settings(flags: &str) -> Result<Vec<String>> {
    let prefix = chip_gcc::unpacked(chip_gcc::RISCV)?.join("usr");
    let specs = prefix.join("lib/picolibc/riscv64-unknown-elf/picolibc.specs");
    let picolibc = format!("--specs={} --picolibc-prefix={}", specs.display(), prefix.display());
    let memory =
        ["flash=0x80000000", "flash_size=4M", "ram=0x80400000", "ram_size=1M", "stack_size=16K"];
    let memory = memory.map(|symbol| format!(",--defsym=__{symbol}")).concat();
    Ok(vec![
        "-DCMAKE_SYSTEM_NAME=Generic".into(),
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY".into(),
        format!("-DCMAKE_C_COMPILER={}", chip_gcc::tool(chip_gcc::RISCV, "gcc")?.display()),
        format!("-DCMAKE_C_FLAGS={flags} {picolibc}"),
        format!("-DCMAKE_EXE_LINKER_FLAGS=--oslib=semihost --crt0=semihost -Wl{memory}"),
    ])
}

pub fn riscv_qemu(elf: &Path) -> Result<Command> {
    let mut qemu = Command::new(qemu::program("qemu-system-riscv32")?);
    semihosted(&mut qemu).args(["-M", "virt", "-bios", "none", "-kernel"]).arg(elf);
    // picolibc prints to the semihosting console, which is otherwise standard error.
    qemu.args(["-chardev", "stdio,id=out", "-semihosting-config", "chardev=out"]);
    Ok(qemu)
}
