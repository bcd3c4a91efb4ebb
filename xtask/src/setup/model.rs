//! A real language model, for the tests that run transformers.js.

use std::{path::PathBuf, process::Command};

use anyhow::Result;

use super::{cache, python};
use crate::{process::Run, wasm};

const PACKAGES: [&str; 4] =
    ["huggingface_hub==2.8.0", "numpy==2.4.6", "onnx==1.24.0", "safetensors==0.8.0"];

/// A folder for `env.localModelPath`, which holds `distilgpt2` (330 MB) converted to ONNX.
pub fn distilgpt2() -> Result<PathBuf> {
    cache::install("distilgpt2-onnx-1", |folder| {
        Command::new(python::environment(&PACKAGES)?.join("bin/python"))
            .arg(wasm::folder().join("tests/gpt2_to_onnx.py"))
            .arg("distilbert/distilgpt2")
            .arg(folder.join("distilgpt2"))
            .run()
    })
}
