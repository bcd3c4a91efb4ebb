//! The command line of `cargo xtask bench`.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result, bail};

use super::{chains, programs::Program};
use crate::{
    paths,
    steps::{check_names, is_picked},
};

pub const USAGE: &str = "usage: cargo xtask bench [OPTIONS] [FOLDER]

FOLDER holds .npy files of logits, each with a .json file of histories. The default is
../shared/logits if that exists, and otherwise tests/data/logits.

  --rounds N        measure everything N times and keep each figure's best (default 3)
  --only LIST       ours, llama, candle, llm-samplers
  --capacity LIST   1024, 64
  --suite LIST      rows (recorded logits), history (4,096 tokens), scaling (synthetic rows),
                    javascript (the npm package, always with all its peers),
                    grammar (the default chain on gpt2, always with all its peers)
  --chain LIST      greedy, default, default_pen, default_pen_dry, min_p, temp, top_p, typical,
                    mirostat2; for the history suite long_pen, long_dry, long_pen_dry
  --file LIST       names in FOLDER without .npy; for the scaling suite flat, noise, rising

A LIST is separated by commas. Without it, everything is measured.";

pub struct Options {
    pub folder: PathBuf,
    pub rounds: NonZeroU32,
    pub programs: Vec<Program>,
    pub suites: Vec<String>,
    pub chains: Vec<String>,
    pub files: Vec<String>,
}

impl Options {
    pub fn parse(args: &[String]) -> Result<Self> {
        let (mut folder, mut rounds) = (None, "3");
        let [mut only, mut capacities, mut suites, mut chains, mut files] = Default::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let mut value = || args.next().with_context(|| format!("{arg} needs a value"));
            let list: &mut Vec<String> = match arg.as_str() {
                "--only" => &mut only,
                "--capacity" => &mut capacities,
                "--suite" => &mut suites,
                "--chain" => &mut chains,
                "--file" => &mut files,
                "--rounds" => {
                    rounds = value()?;
                    continue;
                }
                _ if folder.is_none() && !arg.starts_with('-') => {
                    folder = Some(PathBuf::from(arg));
                    continue;
                }
                _ => bail!("unexpected argument `{arg}`\n\n{USAGE}"),
            };
            list.extend(value()?.split(',').map(String::from));
        }
        let known_chains = chains::ORDINARY.iter().chain(chains::LONG_HISTORY);
        check_names(&chains, &known_chains.map(|chain| chain.name).collect::<Vec<_>>())?;
        check_names(&suites, &["rows", "history", "scaling", "javascript", "grammar"])?;
        Ok(Self {
            folder: folder.unwrap_or_else(default_folder),
            rounds: rounds.parse().context("--rounds must be a whole number above 0")?,
            programs: programs(&only, &capacities)?,
            suites,
            chains,
            files,
        })
    }
}

fn programs(only: &[String], capacities: &[String]) -> Result<Vec<Program>> {
    check_names(only, &["ours", "llama", "candle", "llm-samplers"])?;
    check_names(capacities, &["1024", "64"])?;
    let wanted = |program: &Program| match program {
        Program::Ours(capacity) => {
            is_picked(only, "ours") && is_picked(capacities, &capacity.to_string())
        }
        Program::Llama | Program::Floor => is_picked(only, "llama"),
        Program::Candle => is_picked(only, "candle"),
        Program::LlmSamplers => is_picked(only, "llm-samplers"),
    };
    Ok(Program::ALL.into_iter().filter(wanted).collect())
}

fn default_folder() -> PathBuf {
    let full_set = paths::root().join("../shared/logits");
    if full_set.is_dir() { full_set } else { paths::root().join("tests/data/logits") }
}
