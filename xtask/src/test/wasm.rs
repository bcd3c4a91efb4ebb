//! The npm package's tests, which are in `wasm/tests`.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};

use super::conformance;
use crate::{
    models, paths,
    process::Run,
    setup::{model, node},
    wasm,
};

/// The conformance cases and the tests of the API, on both builds.
pub fn api(shared: Option<&Path>) -> Result<()> {
    wasm::build()?;
    for file in conformance::files(shared)? {
        for flag in [None, Some("--plain")] {
            eprint!("{} {}: ", file.display(), flag.unwrap_or(""));
            conformance::checker(&file)
                .arg("node")
                .arg(wasm::folder().join("tests/replay.mjs"))
                .args(flag)
                .run()?;
        }
    }
    for (build, _) in wasm::BUILDS {
        // The smaller builds differ only by what they lack, and one of them is enough.
        suite("api")?.env("BUILD", format!("full-{build}")).run()?;
    }
    suite("api")?.env("BUILD", "simd").run()
}

/// The packed package as its users meet it: in Node, browsers and bundlers, and with a real model.
pub fn installed() -> Result<()> {
    wasm::build()?;
    let browsers = [("CHROMIUM", node::chromium()?), ("FIREFOX", node::firefox()?)];
    suite("installed")?.envs(browsers).env("MODELS", model::distilgpt2()?).run()
}

/// The one call, `picosampler/schema`, and the adapters inside transformers.js's own loop.
pub fn generate() -> Result<()> {
    wasm::build()?;
    suite("generate")?.run()
}

/// Whisper and SmolLM2 through transformers.js. They take minutes, so CI leaves them out.
pub fn real_models() -> Result<()> {
    wasm::build()?;
    let speech = paths::target().join("speech.wav");
    models::speak(&speech)?;
    suite("models")?
        .env("MODELS", model::smollm2()?)
        .env("DOWNLOADS", paths::cache()?.join("transformers.js"))
        .env("SPEECH", speech)
        .run()
}

/// `picosampler/grammar`: its conformance cases, its API, a real model, and who downloads it.
pub fn grammar(shared: Option<&Path>) -> Result<()> {
    wasm::build()?;
    super::grammar::check(
        shared,
        &["node".into(), wasm::folder().join("tests/grammar/replay.mjs")],
    )?;
    suite("grammar")?.env("CHROMIUM", node::chromium()?).env("MODELS", model::distilgpt2()?).run()
}

/// What a page downloads.
pub fn size() -> Result<()> {
    wasm::build()?;
    suite("size")?.run()
}

pub(super) fn suite(name: &str) -> Result<Command> {
    let mut files = paths::list(&wasm::folder().join("tests").join(name))?;
    files.retain(|file| file.to_string_lossy().ends_with(".test.mjs"));
    ensure!(!files.is_empty(), "there is no test in wasm/tests/{name}");
    let mut command = node::node()?;
    command.args(["--expose-gc", "--test", "--test-reporter=spec"]).args(files);
    Ok(command)
}
