//! What to measure: each chain on each recorded or generated file.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::{
    chains::{self, Chain, Target},
    options::Options,
    programs::{Program, build_crate},
};
use crate::{paths, process::Run, steps::is_picked};

pub const SMALL_VOCABULARY: u32 = 100_000;
pub const LARGE_VOCABULARY: u32 = 1_000_000;
pub const SYNTHETIC_ROWS: [&str; 3] = ["flat", "noise", "rising"];

#[derive(Clone, Copy, PartialEq)]
pub enum Suite {
    Rows,
    History,
    Scaling { vocabulary: u32 },
}

/// One chain on one file.
pub struct Case {
    pub suite: Suite,
    pub chain: &'static Chain,
    pub file_name: String,
    pub file: PathBuf,
    /// Each program's best time so far.
    pub micros: BTreeMap<Program, f64>,
}

impl Case {
    pub fn runs_on(&self, program: Program) -> bool {
        match (self.suite, program) {
            (_, Program::Ours(_)) => true,
            (Suite::Scaling { .. }, _) => false,
            (_, Program::Llama) => true,
            (_, Program::Floor) => matches!(self.chain.target, Target::NearFloor(_)),
            _ => self.chain.rust_peers.contains(&program),
        }
    }
}

/// The cases that the options pick of the suite named `wanted`, chain by chain.
pub fn cases(wanted: &str, options: &Options) -> Result<Vec<Case>> {
    let picked = |suite, chains: &'static [Chain]| -> Vec<&'static Chain> {
        let wanted = |name| suite == wanted && is_picked(&options.chains, name);
        chains.iter().filter(|chain| wanted(chain.name)).collect()
    };
    let mut cases = Vec::new();
    let mut add = |suite, chains: &[&'static Chain], file_name: &str, file: &Path| {
        cases.extend(chains.iter().map(|&chain| Case {
            suite,
            chain,
            file_name: file_name.to_owned(),
            file: file.to_owned(),
            micros: BTreeMap::new(),
        }));
    };

    let long = picked("history", chains::LONG_HISTORY);
    for file in &options.recordings()? {
        let name = stem(file);
        add(Suite::Rows, &picked("rows", chains::ORDINARY), name, file);
        if !long.is_empty() {
            let file = generate("long-history", file, &format!("{name}-long"))?;
            add(Suite::History, &long, name, &file);
        }
    }
    let scaled = picked("scaling", chains::ORDINARY);
    for kind in SYNTHETIC_ROWS {
        if !scaled.is_empty() && is_picked(&options.files, kind) {
            for vocabulary in [SMALL_VOCABULARY, LARGE_VOCABULARY] {
                let file = generate(kind, vocabulary.to_string(), &format!("{kind}-{vocabulary}"))?;
                add(Suite::Scaling { vocabulary }, &scaled, kind, &file);
            }
        }
    }
    let all_chains = || chains::ORDINARY.iter().chain(chains::LONG_HISTORY);
    cases.sort_by_key(|case| all_chains().position(|chain| chain.name == case.chain.name));
    Ok(cases)
}

pub fn stem(file: &Path) -> &str {
    file.file_stem().and_then(OsStr::to_str).unwrap_or_default()
}

/// The file is left in the target folder, for profiling by hand.
fn generate(kind: &str, input: impl AsRef<OsStr>, name: &str) -> Result<PathBuf> {
    let file = paths::bench_output()?.join(format!("{name}.npy"));
    let generator = build_crate("harness", "workloads", &paths::target())?;
    Command::new(generator).arg(kind).arg(input).arg(&file).run()?;
    Ok(file)
}
