//! A real language model, for the tests that run transformers.js.

use std::{path::PathBuf, process::Command};

use anyhow::Result;

use super::{cache, python};
use crate::{process::Run, wasm};

const REVISION: &str = "2290a62682d06624634c1f46a6ad5be0f47f38aa";

/// A folder for `env.localModelPath`, which holds `distilgpt2` (330 MB) converted to ONNX.
pub fn distilgpt2() -> Result<PathBuf> {
    cache::install("distilgpt2-onnx-1", |folder| {
        script("gpt2_to_onnx.py")?
            .arg("distilbert/distilgpt2")
            .arg(folder.join("distilgpt2"))
            .arg(REVISION)
            .run()
    })
}

/// A folder that holds the playground's default model as `smollm2`, in 8 and 4 bits (280 MB).
pub fn smollm2() -> Result<PathBuf> {
    cache::install("smollm2-onnx-1", |folder| {
        script("llama_to_onnx.py")?
            .arg("HuggingFaceTB/SmolLM2-135M-Instruct")
            .arg(folder.join("smollm2"))
            .arg("12fd25f77366fa6b3b4b768ec3050bf629380bac")
            .run()
    })
}

/// A script in `wasm/tests` that writes a model.
pub fn script(name: &str) -> Result<Command> {
    let mut command = Command::new(python::environment("model")?.join("bin/python"));
    // No `__pycache__` in the checkout.
    command.arg("-B").arg(wasm::folder().join("tests").join(name));
    Ok(command)
}
