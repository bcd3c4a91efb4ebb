//! `cargo xtask models`: real models' own settings must give transformers' greedy tokens.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
    setup::{cache, debian, python},
};

const SPOKEN: &str = "The library opened again on Monday. Volunteers had dried four thousand books \
                      by hand. Would you like to borrow one? It stays open late on Fridays.";

/// `cargo xtask models`
pub fn run(args: &[String]) -> Result<()> {
    ensure!(args.is_empty(), "`models` takes no arguments");
    let cases = paths::with_extension(&recordings()?, "json")?;
    let replay = ["run", "--quiet", "--package=examples", "--example=replay_model", "--"];
    println!("{}", cargo().args(replay).args(cases).read()?);
    Ok(())
}

/// They are made again only when the script or its packages change.
fn recordings() -> Result<PathBuf> {
    let script = paths::root().join("examples/replay_model/record.py");
    let python = python::environment("transformers")?.join("bin/python");
    let inputs = (fs::read(&script)?, &python, SPOKEN);
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs);
    cache::install(&format!("recorded-logits-{hash:016x}"), |folder| {
        let speech = folder.join("speech.wav");
        speak(&speech)?;
        Command::new(&python).arg(&script).arg(speech).arg(folder).run()
    })
}

/// Writes [`SPOKEN`] in a synthetic voice, at Whisper's 16 kHz.
pub fn speak(wav: &Path) -> Result<()> {
    let packages = ["flite", "libflite1", "libasound2"];
    let folder = cache::install("flite", |folder| debian::unpack(folder, &packages))?;
    let flite = cache::launcher("flite", &debian::command(&folder, "flite"))?;
    Command::new(flite).args(["-voice", "slt", "-t", SPOKEN, "-o"]).arg(wav).run()
}
