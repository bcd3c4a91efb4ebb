//! The firmware under a JSON Schema must write the host's commands, and parse every one.

use anyhow::{Context, Result, ensure};

use crate::{
    firmware::{
        chip::M0,
        measure::{Program, SIZE},
    },
    process::{Run, cargo},
};

/// The firmware's options and chain, as flags of `generate`.
const FLAGS: &str = "--json-schema embedded-examples/commands/commands.json --compact \
    --no-undeclared-keys -n 30 --top-k 40 --top-p 1 --min-p 0 --temp 4";

pub fn run() -> Result<()> {
    let output = Program::build("commands", "commands-example", M0, SIZE)?.read(&["commands"])?;
    for (seed, line) in (1..).zip(output.lines()) {
        let (text, _) = line.split_once(" => ").with_context(|| format!("no action in {line}"))?;
        // The profile of the other steps, whose builds this then shares.
        let host = cargo()
            .args(["run", "--quiet", "--profile=test", "--example=generate", "--"])
            .args(FLAGS.split(' '))
            .args(["--prompt", "She said", &format!("--seed={seed}")])
            .read()?;
        ensure!(text == host, "the chip wrote\n{text}\nand the host\n{host}");
    }
    for action in ["=> light: ", "=> heat: ", "=> say: "] {
        ensure!(output.contains(action), "no line has `{action}`:\n{output}");
    }
    eprintln!("{}: {} commands, all parsed and all the host's", M0.title, output.lines().count());
    Ok(())
}
