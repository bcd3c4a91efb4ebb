//! The command line of `cargo xtask bench`.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{
    SUITES, chains, growth,
    programs::Program,
    ratios,
    workloads::{SYNTHETIC_ROWS, stem},
};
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
  --suite LIST      rows (recorded logits), ratios (a chain against its neighbour),
                    history (4,096 tokens), scaling (synthetic rows), growth (lists and histories),
                    grammar, schema, javascript (these three always with all their peers)
  --chain LIST      rows, scaling: greedy, default, default_pen, default_pen_dry, min_p, temp,
                                   top_p, typical, mirostat2
                    ratios:  gumbel, top_n_sigma, top_k_65, hot_tail_free
                    history: long_pen, long_dry, long_pen_dry
                    growth:  set_bias, accept_all, restore, catch_up
  --file LIST       names in FOLDER without .npy; for the scaling suite flat, noise, rising
  --write           put each suite's tables in docs/performance.md, and the headlines in the README

A LIST is separated by commas. Without it, everything is measured. For a quick look:
  cargo xtask bench --only ours --rounds 1 --suite rows,ratios --chain top_p,gumbel --file gpt2";

pub struct Options {
    pub folder: PathBuf,
    pub rounds: NonZeroU32,
    pub programs: Vec<Program>,
    suites: Vec<String>,
    pub chains: Vec<String>,
    pub files: Vec<String>,
    pub write: bool,
}

impl Options {
    pub fn parse(args: &[String]) -> Result<Self> {
        let (mut folder, mut rounds, mut write) = (None, "3", false);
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
                "--write" => {
                    write = true;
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
        let mut known_chains: Vec<_> = known_chains.map(|chain| chain.name).collect();
        known_chains.extend(ratios::PAIRS.map(|pair| pair.0));
        known_chains.extend(growth::OPERATIONS.map(|operation| operation.0));
        check_names(&chains, &known_chains)?;
        check_names(&suites, &SUITES.map(|suite| suite.0))?;
        let folder = folder.unwrap_or_else(default_folder);
        let recorded = paths::with_extension(&folder, "npy")?;
        ensure!(!recorded.is_empty(), "there is no .npy file in {}", folder.display());
        let known_files = recorded.iter().map(|file| stem(file)).chain(SYNTHETIC_ROWS);
        check_names(&files, &known_files.collect::<Vec<_>>())?;
        ensure!(
            !write || [&capacities, &chains, &files].iter().all(|list| list.is_empty()),
            "--write needs whole tables: of the lists, give only --suite and --only"
        );
        Ok(Self {
            folder,
            rounds: rounds.parse().context("--rounds must be a whole number above 0")?,
            programs: programs(&only, &capacities)?,
            suites,
            chains,
            files,
            write,
        })
    }

    pub fn has_suite(&self, name: &str) -> bool {
        is_picked(&self.suites, name)
    }

    /// The files of logits that are picked.
    pub fn recordings(&self) -> Result<Vec<PathBuf>> {
        let mut files = paths::with_extension(&self.folder, "npy")?;
        files.retain(|file| is_picked(&self.files, stem(file)));
        Ok(files)
    }

    /// Each subject's best time. They take turns, so that a spell of load falls on all alike.
    pub fn best_of<T: Copy, const N: usize>(
        &self,
        subjects: [T; N],
        time: impl Fn(T) -> Result<f64>,
    ) -> Result<[f64; N]> {
        let mut best = [f64::INFINITY; N];
        for _ in 0..self.rounds.get() {
            for (best, subject) in best.iter_mut().zip(subjects) {
                *best = best.min(time(subject)?);
            }
        }
        Ok(best)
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
