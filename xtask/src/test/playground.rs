//! The playground in Chromium. Its tests are in `wasm/playground/tests`.

use std::{path::Path, process::Command};

use anyhow::Result;

use crate::{
    paths, playground,
    process::{Run, cargo},
    setup::{model, node},
};

pub fn run() -> Result<()> {
    let scratch = paths::target().join("playground-tests");
    let mut tests = suite("../playground/tests", &scratch)?;
    model::script("toy_llama.py")?.arg(scratch.join("toy")).run()?;
    cargo().args(["build", "--quiet", "--profile=test", "--example=generate"]).run()?;
    tests
        .env("TOY", scratch.join("toy"))
        .env("GENERATE", paths::target().join("debug/examples/generate"))
        .env("CARGO_TARGET_DIR", paths::target())
        .env("MODELS", model::distilgpt2()?)
        .run()
}

/// `cargo xtask playground --smollm2`
pub fn smollm2() -> Result<()> {
    let scratch = paths::target().join("playground-smollm2");
    suite("../playground/tests/smollm2", &scratch)?.env("MODELS", model::smollm2()?).run()
}

/// Writes the site into `scratch`, for the tests of one folder.
fn suite(folder: &str, scratch: &Path) -> Result<Command> {
    let site = scratch.join("site");
    paths::make_empty(scratch)?;
    playground::write(&site)?;
    let mut tests = super::wasm::suite(folder)?;
    tests.env("SITE", site).env("SCRATCH", scratch).env("CHROMIUM", node::chromium()?);
    Ok(tests)
}
