//! Building and running the programs of `embedded-examples/measure`, `checks` and `embassy`.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::Result;

use super::chip::{Chip, M0, M4F};
use crate::{paths, process::Run, setup::targets};

/// An opt-level, and the profile that has it.
#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    pub name: &'static str,
    profile: &'static str,
}

pub const SPEED: Level = Level { name: "3", profile: "speed" };
pub const SIZE: Level = Level { name: "s", profile: "size" };

pub struct Program {
    chip: Chip,
    name: &'static str,
    pub elf: PathBuf,
}

impl Program {
    pub fn build(folder: &str, name: &'static str, chip: Chip, level: Level) -> Result<Self> {
        Self::build_with(folder, name, chip, level, |cargo| cargo)
    }

    /// The same, with what `adjust` adds to the `cargo rustc` command.
    pub fn build_with(
        folder: &str,
        name: &'static str,
        chip: Chip,
        level: Level,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Self> {
        let mut cargo = targets::cargo(chip.target)?;
        cargo
            .current_dir(paths::root().join("embedded-examples").join(folder))
            .args(["rustc", "--quiet", "--bin", name, "--profile", level.profile])
            .args(["--target", chip.target]);
        adjust(&mut cargo).run()?;
        let elf = paths::target().join(chip.target).join(level.profile).join(name);
        Ok(Self { chip, name, elf })
    }

    /// Runs it with these words as its command line, and returns what it prints.
    pub fn read(&self, words: &[&str]) -> Result<String> {
        let machine = match self.chip {
            M0 => "microbit",
            // The STM32F405 has too little flash for the rows.
            M4F => "mps2-an386",
            _ => "virt",
        };
        let mut qemu = self.chip.emulate(machine, &self.elf)?;
        if self.chip == M0 && self.name.starts_with("baseline") {
            qemu.args(["-global", "nrf51-soc.sram-size=1048576"]);
        }
        qemu.args(["-serial", "none", "-icount", "shift=0"]);
        qemu.args(["-semihosting-config", &format!("arg={}", words.join(" "))]);
        qemu.stdin(Stdio::null()).read()
    }
}
