//! The firmware's test steps.

mod cases;
mod commands;
mod embassy;
mod programs;
mod state;
mod stories;

use std::thread;

use anyhow::{Context, Result};

pub use self::{
    cases::run as cases_and_rows, commands::run as commands, embassy::run as embassy,
    stories::run as emulated_boards,
};
use crate::{
    firmware::{
        boards,
        chip::{CHIPS, Chip},
    },
    paths,
    process::{Run, cargo},
    setup::targets,
};

/// The console on the host, and the code in the firmware guide.
pub fn console() -> Result<()> {
    let folder = paths::root().join("embedded-examples/console");
    // The host has no defmt logger to link with.
    cargo().current_dir(folder).args(["test", "--quiet"]).env_remove("DEFMT_LOG").run()
}

/// These are compiled and linked, but nothing here can run them.
pub fn hardware_boards() -> Result<()> {
    boards::build("rp2040", "rp2040", targets::THUMBV6M)?;
    boards::build("esp32c3", "esp32-c3", targets::RISCV32IMC).map(drop)
}

/// Checks the three chips side by side.
fn on_each_chip(check: impl Fn(Chip) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let check = &check;
        let threads = CHIPS.map(|chip| scope.spawn(move || check(chip).context(chip.title)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
