//! A real language model, for the tests that run transformers.js.

use std::{path::PathBuf, process::Command};

use anyhow::Result;

use super::{cache, python};
use crate::{process::Run, wasm};

const REVISION: &str = "2290a62682d06624634c1f46a6ad5be0f47f38aa";

/// A folder for `env.localModelPath`, which holds `distilgpt2` (330 MB) converted to ONNX.
pub fn distilgpt2() -> Result<PathBuf> {
    cache::install("distilgpt2-onnx-1", |folder| {
        Command::new(python::environment("model")?.join("bin/python"))
            .arg(wasm::folder().join("tests/gpt2_to_onnx.py"))
            .arg("distilbert/distilgpt2")
            .arg(folder.join("distilgpt2"))
            .arg(REVISION)
            .run()
    })
}
