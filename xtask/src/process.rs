//! Running other programs, with errors that name the command.

use std::{
    env,
    ffi::OsStr,
    io, iter,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::paths;

/// Cargo, in the top folder of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(paths::root()).env("CARGO_TARGET_DIR", paths::target());
    command
}

/// Cargo from the toolchain in `sysroot`, bypassing rustup.
pub fn cargo_from(sysroot: &Path) -> Result<Command> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = iter::once(sysroot.join("bin")).chain(env::split_paths(&inherited));
    let mut command = Command::new(sysroot.join("bin/cargo"));
    command
        .current_dir(paths::root())
        .env("CARGO_TARGET_DIR", paths::target())
        .env("PATH", env::join_paths(path)?)
        // `cargo run` points this at its own toolchain, whose sysroot rustc would then adopt.
        .env_remove("LD_LIBRARY_PATH");
    Ok(command)
}

/// Ways to run a [`Command`] to its end.
pub trait Run {
    /// Requires success. The command's standard output counts as progress.
    fn run(&mut self) -> Result<()>;

    /// Requires success, and returns the trimmed standard output.
    fn read(&mut self) -> Result<String>;

    /// Requires failure, with `reason` on standard error.
    fn expect_failure(&mut self, reason: &str) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.stdout(io::stderr()).status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        ensure!(output.status.success(), "`{}` failed ({})", describe(self), output.status);
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn expect_failure(&mut self, reason: &str) -> Result<()> {
        let output = self.output().with_context(|| cannot_start(self))?;
        let (command, stderr) = (describe(self), String::from_utf8_lossy(&output.stderr));
        ensure!(!output.status.success(), "`{command}` should have failed");
        ensure!(stderr.contains(reason), "`{command}` failed without `{reason}`:\n{stderr}");
        Ok(())
    }
}

fn describe(command: &Command) -> String {
    let words = iter::once(command.get_program()).chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

fn cannot_start(command: &Command) -> String {
    let place = command.get_current_dir().unwrap_or(Path::new("."));
    format!("cannot start `{}` in {}", describe(command), place.display())
}
