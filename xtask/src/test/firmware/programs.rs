//! The programs that must write the same bytes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Cursor,
    path::PathBuf,
    process::{Command, Output},
    sync::Mutex,
};

use anyhow::{Context, Result, ensure};

use crate::{
    firmware::{chip::Chip, session::Image},
    paths,
    process::{Run, cargo},
    setup::{aarch64, targets},
};

/// The `generate` example, for this machine and for 64-bit Arm.
pub struct Host {
    native: PathBuf,
    neon: PathBuf,
    answers: Mutex<HashMap<String, Output>>,
}

impl Host {
    pub fn build() -> Result<Self> {
        // The profile of the other steps, whose builds this then shares.
        const BUILD: [&str; 4] = ["build", "--quiet", "--profile=test", "--example=generate"];
        cargo().args(BUILD).run()?;
        aarch64::cargo()?.args(BUILD).args(["--target", targets::AARCH64]).run()?;
        let folders = [paths::target(), paths::target().join(targets::AARCH64)];
        let [native, neon] = folders.map(|folder| folder.join("debug/examples/generate"));
        Ok(Self { native, neon, answers: Mutex::default() })
    }

    /// Runs each command once, however many boards it is compared with.
    pub fn generate(&self, words: &[&str]) -> Result<Output> {
        let (mut answers, command) = (self.answers.lock().unwrap(), format!("{words:?}"));
        if let Some(answer) = answers.get(&command) {
            return Ok(answer.clone());
        }
        let native = Command::new(&self.native).args(words).output()?;
        let neon = aarch64::emulate(&self.neon)?.args(words).output()?;
        ensure!(neon == native, "{words:?} gave {neon:?} with NEON, and {native:?} on the host");
        answers.insert(command, native.clone());
        Ok(native)
    }
}

/// The console on an emulated board.
pub struct Board {
    image: Image,
    log: PathBuf,
}

impl Board {
    pub fn build(chip: Chip) -> Result<Self> {
        let log = paths::target().join("boards").join(chip.target).join("test.log");
        Ok(Self { image: Image::build(chip)?, log })
    }

    /// The exit status, the text and the logs of one command.
    pub fn generate(&self, words: &[&str]) -> Result<(i32, Vec<u8>, String)> {
        let mut text = Vec::new();
        let status = self.image.generate(words, &mut text, File::create(&self.log)?);
        let logs = fs::read_to_string(&self.log)?;
        Ok((status.with_context(|| format!("{words:?} logged\n{logs}"))?, text, logs))
    }

    /// Requires the host's exit status, text and remarks, and returns the text.
    pub fn agree(&self, host: &Host, words: &[&str]) -> Result<String> {
        let (theirs, (status, text, logs)) = (host.generate(words)?, self.generate(words)?);
        let remarks = str::from_utf8(&theirs.stderr)?.trim_start_matches("warning: ");
        ensure!(
            (Some(status), &text) == (theirs.status.code(), &theirs.stdout)
                && logs.contains("picosampler on")
                && logs.contains(remarks),
            "{words:?} gave {theirs:?} on the host, but here status {status} and\n{}\n{logs}",
            text.escape_ascii()
        );
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// What the screen shows after a session of these keys.
    pub fn converse(&self, keys: Vec<u8>) -> Result<String> {
        let mut screen = Vec::new();
        let status =
            self.image.converse(Cursor::new(keys), &mut screen, File::create(&self.log)?)?;
        ensure!(status == 0, "the session ended with status {status}");
        Ok(String::from_utf8_lossy(&screen).replace("\r\n", "\n"))
    }
}
