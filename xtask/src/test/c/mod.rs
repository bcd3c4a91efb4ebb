//! The C package's tests. They use it as a user would: from a folder outside the checkout.

mod chips;
mod firmware;
mod host;
mod llama;
mod packages;
mod xtensa;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

pub use self::{firmware::run as on_chips, host::run as on_the_host};
use super::{Options, consumer::Scratch};
use crate::{
    c::{archive, package},
    firmware::boards,
    process::Run,
    setup::{python, targets},
    steps::Step,
};

/// Those that need slow builds or large downloads.
const FURTHER_STEPS: &[Step<Options>] = &[
    ("chips", |options| chips::run(options.shared.as_deref())),
    ("esp-idf", |_| packages::esp_idf()),
    ("platformio", |_| packages::platformio()),
    ("arduino", |_| packages::arduino()),
    ("xtensa", |options| xtensa::run(options.shared.as_deref())),
    ("llama", |_| llama::run()),
    ("rp2350", |_| boards::build("rp2350", "rp2350", targets::THUMBV8M).map(drop)),
    ("figures", |options| firmware::write_figures(options.shared.as_deref())),
];

/// `cargo xtask c-check [--shared FOLDER] [STEP...]`
pub fn further(args: &[String]) -> Result<()> {
    super::run_among(&[FURTHER_STEPS], args)
}

/// A temporary folder with the package in it.
struct Site {
    scratch: Scratch,
    package: PathBuf,
}

impl Site {
    /// With the archives that CI builds.
    fn new() -> Result<Self> {
        Self::with(&[&archive::host()?, targets::THUMBV6M, targets::THUMBV7EM])
    }

    fn whole() -> Result<Self> {
        Self::with(&Vec::from_iter(archive::names()?.iter().map(String::as_str)))
    }

    fn with(archives: &[&str]) -> Result<Self> {
        let scratch = Scratch::new()?;
        let package = scratch.0.join("the package");
        package::write(&package, archives)?;
        Ok(Self { scratch, package })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.0.join(name)
    }

    fn archive(&self, name: &str) -> PathBuf {
        self.package.join("lib").join(name).join(archive::FILE)
    }

    /// Configures the project in `source` with these settings, and builds it in `build`.
    fn cmake(&self, source: &Path, build: &Path, settings: &[String]) -> Result<()> {
        let cmake = || anyhow::Ok(Command::new(python::environment("cmake")?.join("bin/cmake")));
        let config = self.package.join("lib/cmake/picosampler");
        cmake()?
            .args(["-Wno-unused-cli", "-S"])
            .arg(source)
            .arg("-B")
            .arg(build)
            .arg(format!("-Dpicosampler_DIR={}", config.display()))
            .args(settings)
            .read()?;
        cmake()?.arg("--build").arg(build).read().map(drop)
    }
}
