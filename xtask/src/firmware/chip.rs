//! The emulated cores.

use std::{path::Path, process::Command};

use anyhow::Result;

use crate::setup::{qemu, targets};

#[derive(Clone, Copy, PartialEq)]
pub struct Chip {
    /// Its name on the command line.
    pub name: &'static str,
    pub title: &'static str,
    pub target: &'static str,
    emulator: &'static str,
}

const ARM: &str = "qemu-system-arm";

pub const M0: Chip =
    Chip { name: "m0", title: "Cortex-M0", target: targets::THUMBV6M, emulator: ARM };
pub const M4F: Chip =
    Chip { name: "m4f", title: "Cortex-M4F", target: targets::THUMBV7EM, emulator: ARM };
pub const RV32: Chip = Chip {
    name: "rv32",
    title: "RV32IMAC",
    target: targets::RISCV32IMAC,
    emulator: "qemu-system-riscv32",
};
pub const CHIPS: [Chip; 3] = [M0, M4F, RV32];

impl Chip {
    /// QEMU, about to run `elf` on `machine`, with semihosting and no serial port so far.
    pub fn emulate(self, machine: &str, elf: &Path) -> Result<Command> {
        let mut qemu = Command::new(qemu::program(self.emulator)?);
        qemu.args(["-M", machine, "-display", "none", "-monitor", "none", "-kernel"]).arg(elf);
        qemu.args(["-semihosting-config", "enable=on,target=native"]);
        if self == M0 {
            // More than a micro:bit's. Each program's linker script says how much it may use.
            qemu.args(["-global", "nrf51-soc.flash-size=4194304"]);
        }
        if self == RV32 {
            qemu.args(["-bios", "none"]);
        }
        Ok(qemu)
    }
}
