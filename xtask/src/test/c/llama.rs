//! `examples/llama_cpp`, with conda-forge's llama.cpp and SmolLM2-135M-Instruct.

use std::process::Command;

use anyhow::{Result, ensure};

use super::{
    Site,
    firmware::{check_call, picosampler},
};
use crate::{
    c::archive,
    paths,
    process::Run,
    setup::{cache, conda, python},
};

const MODEL: [&str; 2] =
    ["HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"];

pub fn run() -> Result<()> {
    let (site, source) =
        (Site::with(&[&archive::host()?])?, paths::root().join("examples/llama_cpp"));
    let model = cache::install("smollm2-gguf-1", |folder| {
        Command::new(python::environment("gguf")?.join("bin/python"))
            .arg(source.join("to_gguf.py"))
            .args(MODEL)
            .arg(folder.join("model.gguf"))
            .run()
    })?;
    let prefix = conda::llama_cpp()?;
    let settings = [
        format!("-DCMAKE_PREFIX_PATH={}", prefix.display()),
        // Its libraries need its own, newer C++ library.
        format!("-DCMAKE_EXE_LINKER_FLAGS=-L{0}/lib -Wl,-rpath,{0}/lib", prefix.display()),
    ];
    site.cmake(&source, &site.path("build"), &settings)?;
    let reply = |request: &str, words: &[&str]| {
        let prompt = format!("<|im_start|>user\n{request}<|im_end|>\n<|im_start|>assistant\n");
        let mut chat = Command::new(site.path("build/chat"));
        let reply = chat
            .current_dir(site.path(""))
            .arg(model.join("model.gguf"))
            .arg(prompt)
            .args(words)
            .read()?;
        println!("{words:?}: {reply}");
        anyhow::Ok(reply)
    };

    let story = "Tell a short story about a robot.";
    for request in ["What is the capital of France?", story] {
        let own = reply(request, &[])?;
        ensure!(own.len() > 20 && own == reply(request, &["--temp 0"])?, "the greedy texts differ");
    }
    let drawn =
        |seed| reply(story, &[&format!("--repeat-penalty 1.1 --dry-multiplier 0.8 --seed {seed}")]);
    ensure!(drawn(1)? != drawn(2)?, "two seeds gave one text");

    let schema = paths::root().join("embedded-examples/c/tool-call.schema.json");
    picosampler("compile").arg(schema).arg(site.path("call.bin")).run()?;
    for (seed, wish) in ["Set the fan to 30.", "Dim the light.", "Sing a song."].iter().enumerate()
    {
        let request =
            format!("Answer with a JSON call of set_light, set_fan or set_volume. {wish}");
        check_call(&reply(&request, &[&format!("--seed {seed}"), "call.bin"])?)?;
    }
    Ok(())
}
