//! The pushed step in an Embassy task must write the host's story, and let another task run.

use anyhow::{Context, Result, bail, ensure};

use crate::{
    firmware::{
        chip::{M0, M4F},
        measure::{Program, SIZE},
    },
    process::{Run, cargo},
};

/// The firmware's prompt, length and seed, as flags of `generate`.
const STORY: [&str; 6] = ["--prompt", "It is a truth", "-n", "60", "--seed", "1"];

/// Each of its chains: the name, the same as flags, and whether it must need one pass a step.
const CHAINS: [(&str, &str, bool); 2] = [
    ("top_k", "--top-k 40 --top-p 1 --min-p 0 --temp 0.8", true),
    ("top_p", "--top-k 0 --top-p 0.9 --min-p 0 --temp 1", false),
];

pub fn run() -> Result<()> {
    for (chain, flags, is_one_pass) in CHAINS {
        // The profile of the other steps, whose builds this then shares.
        let generate = ["run", "--quiet", "--profile=test", "--example=generate", "--"];
        let host = cargo().args(generate).args(STORY).args(flags.split(' ')).read()?;
        for chip in [M0, M4F] {
            let output =
                Program::build("embassy", "embassy-example", chip, SIZE)?.read(&[chain])?;
            let counts = check(&output, &host, is_one_pass)
                .with_context(|| format!("{}, {chain}:\n{output}", chip.title))?;
            eprintln!("{}, {chain}: the host's story, in {counts}", chip.title);
        }
    }
    Ok(())
}

/// Returns the firmware's line of counts.
fn check<'a>(output: &'a str, host: &str, is_one_pass: bool) -> Result<&'a str> {
    let (story, counts) = output.rsplit_once('\n').context("there is no story")?;
    ensure!(story.trim_end() == host, "the host wrote\n{host}");
    let numbers: Vec<u32> = counts.split(' ').filter_map(|word| word.parse().ok()).collect();
    let [steps, passes, shared] = numbers[..] else { bail!("the counts cannot be read") };
    ensure!(shared == passes, "the other task did not run during every pass");
    if is_one_pass {
        ensure!(passes == steps, "a step asked for its row again");
    } else {
        ensure!(passes > steps, "no step asked for its row again, so that went untested");
    }
    Ok(counts)
}
