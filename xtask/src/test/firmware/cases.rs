//! The conformance cases and the GPT-2 rows, on each emulated core.

use std::{fs, process::Command};

use anyhow::{Result, ensure};

use crate::{
    firmware::{
        chip::Chip,
        measure::{Program, SPEED},
    },
    paths,
    process::{Run, cargo},
};

const CASE_FILES: [&str; 2] = ["cases.jsonl", "edge-cases.jsonl"];
const WIDE_NUCLEUS: u32 = 5000;

/// Each chip must pass the cases, and print the host's every token and probability.
pub fn run() -> Result<()> {
    let folder = paths::root().join("embedded-examples/checks");
    let host = cargo().current_dir(folder).args(["run", "--quiet", "--profile=speed"]).read()?;
    for format in ["f16:", "i8:"] {
        let lines =
            host.lines().filter(|line| line.starts_with("gpt2 top_p") && line.contains(format));
        let widest = lines.filter_map(|line| line.rsplit(' ').next()?.parse().ok()).max();
        ensure!(widest >= Some(WIDE_NUCLEUS), "{format} top_p kept only {widest:?} tokens");
    }
    super::on_each_chip(|chip| {
        let answers = Program::build("checks", "checks", chip, SPEED)?.read(&["checks"])?;
        check_cases(chip, &answers)?;
        for (ours, theirs) in answers.lines().zip(host.lines()) {
            ensure!(ours == theirs, "the chip printed\n{ours}\nand the host\n{theirs}");
        }
        ensure!(answers == host, "the chip and the host printed different numbers of lines");
        eprintln!("{}: all {} lines equal the host's", chip.title, host.lines().count());
        Ok(())
    })
}

fn check_cases(chip: Chip, answers: &str) -> Result<()> {
    let saved = paths::target().join(chip.target).join("answers.jsonl");
    fs::write(&saved, answers)?;
    for file in CASE_FILES {
        // The chip had the cases in flash, so this runner ignores the copy that it is handed.
        Command::new("python3")
            .arg(paths::root().join("tests/conformance/check.py"))
            .arg(paths::root().join("tests/data/conformance").join(file))
            .args(["--", "sh", "-c", r#"cat "$0""#])
            .arg(&saved)
            .run()?;
    }
    Ok(())
}
