//! Tools built from crates.io, each with a lock file: without one, a new release of any dependency
//! could break the build.

use std::path::PathBuf;

use anyhow::Result;

use super::cache;
use crate::process::{Run, cargo};

/// The decoder for the firmware's logs.
pub fn defmt_print() -> Result<PathBuf> {
    install("defmt-print", "defmt-print-1.2.0", "defmt-print@1.2.0")
}

/// The JavaScript glue generator.
pub fn wasm_bindgen() -> Result<PathBuf> {
    install("wasm-bindgen", "wasm-bindgen-cli-0.2.130", "--path=xtask/tools/wasm-bindgen")
}

/// The check that the API has not broken.
pub fn semver_checks() -> Result<PathBuf> {
    install("cargo-semver-checks", "cargo-semver-checks-0.51.0", "cargo-semver-checks@0.51.0")
}

/// The C header's generator.
pub fn cbindgen() -> Result<PathBuf> {
    install("cbindgen", "cbindgen-0.29.4", "cbindgen@0.29.4")
}

/// Builds without optimisation, which would take far longer than these tools ever run.
fn install(program: &str, folder: &str, source: &str) -> Result<PathBuf> {
    let prefix = cache::install(folder, |prefix| {
        let build = prefix.join("build");
        cargo()
            .args(["install", "--quiet", "--locked", "--debug", source, "--root"])
            .arg(prefix)
            // cargo-semver-checks asks for optimised dependencies even in this profile.
            .arg(r#"--config=profile.dev.package."*".opt-level=0"#)
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env("CARGO_TARGET_DIR", &build)
            .run()?;
        Ok(std::fs::remove_dir_all(build)?)
    })?;
    cache::expose(&prefix, program)
}
