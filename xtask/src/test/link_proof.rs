//! The proof that the core neither panics nor allocates: `tests/no-panic` links only if so.

use std::process::Command;

use anyhow::Result;

use crate::{paths, process::Run, setup::targets};

/// Features that plant a fault, each with the message that must refuse it.
const PLANTED_FAULTS: [(&str, &str); 2] =
    [("add-panic", "a_panic_path_is_reachable"), ("add-allocation", "no global memory allocator")];

/// Links for each chip and profile, and shows for each that the proof can fail.
pub fn run() -> Result<()> {
    for target in [targets::THUMBV6M, targets::RISCV32IMAC] {
        for profile in ["speed", "size"] {
            build(target, profile)?.run()?;
            for (feature, message) in PLANTED_FAULTS {
                build(target, profile)?.args(["--features", feature]).expect_failure(message)?;
            }
            eprintln!("{target}, {profile}: links, but not with a panic or an allocation added");
        }
    }
    Ok(())
}

fn build(target: &str, profile: &str) -> Result<Command> {
    let mut cargo = targets::cargo(target)?;
    cargo.current_dir(paths::root().join("tests/no-panic"));
    cargo.args(["build", "--quiet", "--target", target, "--profile", profile]);
    Ok(cargo)
}
