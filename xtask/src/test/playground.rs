//! The playground in Chromium. Its tests are in `wasm/playground/tests`.

use anyhow::Result;

use crate::{
    paths, playground,
    process::{Run, cargo},
    setup::{model, node},
};

pub fn run() -> Result<()> {
    let scratch = paths::target().join("playground-tests");
    let site = scratch.join("site");
    paths::make_empty(&scratch)?;
    playground::write(&site)?;
    cargo().args(["build", "--quiet", "--example", "generate"]).run()?;
    super::wasm::suite("../playground/tests")?
        .env("SITE", site)
        .env("SCRATCH", scratch)
        .env("GENERATE", paths::target().join("debug/examples/generate"))
        .env("CARGO_TARGET_DIR", paths::target())
        .env("CHROMIUM", node::chromium()?)
        .env("MODELS", model::distilgpt2()?)
        .run()
}
