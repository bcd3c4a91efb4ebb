//! Tools built from crates.io.

use std::path::PathBuf;

use anyhow::Result;

use super::cache;
use crate::process::{Run, cargo};

/// The decoder for the firmware's logs.
pub fn defmt_print() -> Result<PathBuf> {
    cache::expose(&install("defmt-print", "1.2.0", &[])?, "defmt-print")
}

/// The JavaScript glue generator. Its version must equal the `wasm-bindgen` crate's.
pub fn wasm_bindgen() -> Result<PathBuf> {
    // The default features only add TLS.
    let prefix = install("wasm-bindgen-cli", "0.2.130", &["--no-default-features"])?;
    cache::expose(&prefix, "wasm-bindgen-test-runner")?;
    cache::expose(&prefix, "wasm-bindgen")
}

/// The check that the API has not broken.
pub fn semver_checks() -> Result<PathBuf> {
    cache::expose(&install("cargo-semver-checks", "0.51.0", &[])?, "cargo-semver-checks")
}

/// Builds without optimisation, which would take far longer than these tools ever run.
fn install(package: &str, version: &str, flags: &[&str]) -> Result<PathBuf> {
    cache::install(&format!("{package}-{version}"), |prefix| {
        cargo()
            .args(["install", "--quiet", "--debug", package, "--version", version, "--root"])
            .arg(prefix)
            .args(flags)
            .env("CARGO_PROFILE_DEV_DEBUG", "0")
            .env_remove("CARGO_TARGET_DIR")
            .run()
    })
}
