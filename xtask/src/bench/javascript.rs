//! The `javascript` suite: the npm package in Node, beside transformers.js and native llama.cpp.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    options::Options,
    programs::Program,
    report::{Line, figure, judged, section},
    workloads::stem,
};
use crate::{process::Run, setup::node, steps::is_picked, wasm};

/// The programs of `wasm/bench/time.mjs`, with their headings. The first is the one judged.
const PROGRAMS: [(&str, &str); 6] = [
    ("simd", "ours"),
    ("lent", "ours, lent buffer"),
    ("plain", "ours, no SIMD"),
    ("transformers", "transformers.js"),
    ("adapter", "transformers.js with ours"),
    ("host", "of which the host's"),
];

/// Each chain, and how many times as fast as transformers.js and as llama.cpp it should be.
const TARGETS: [(&str, f64, Option<f64>); 2] = [("default", 10.0, Some(2.0)), ("temp", 50.0, None)];

/// Measures what the options pick, and returns that section of the report; empty if nothing.
pub fn report(options: &Options) -> Result<String> {
    let files = options.recordings()?;
    let chains: Vec<_> = TARGETS.iter().filter(|row| is_picked(&options.chains, row.0)).collect();
    if files.is_empty() || chains.is_empty() {
        return Ok(String::new());
    }
    wasm::build()?;
    let llama = Program::Llama.build()?;
    let mut lines = Vec::new();
    for &(chain, over_transformers, over_llama) in chains {
        for file in &files {
            eprintln!("javascript: {chain} on {}", stem(file));
            let (mut micros, mut native) = ([f64::INFINITY; PROGRAMS.len()], f64::INFINITY);
            for _ in 0..options.rounds.get() {
                native = native.min(Program::Llama.time(&llama, chain, file)?);
                for (best, (program, _)) in micros.iter_mut().zip(PROGRAMS) {
                    *best = best.min(time(program, chain, file)?);
                }
            }
            let [ours, _, _, transformers, ..] = micros;
            let mut line: Line =
                vec![("Chain".into(), chain.into()), ("File".into(), stem(file).into())];
            line.extend(PROGRAMS.iter().zip(micros).map(|(p, t)| (p.1.into(), figure(Some(t)))));
            line.extend([
                (format!("native {}", Program::Llama), figure(Some(native))),
                ("transformers.js / ours".into(), judged(transformers / ours, over_transformers..)),
                (
                    "llama.cpp / ours".into(),
                    over_llama.map_or(figure(Some(native / ours)), |least| {
                        judged(native / ours, least..)
                    }),
                ),
            ]);
            lines.push(line);
        }
    }
    let version = node::node()?.arg("--version").read()?;
    Ok(section(&format!("From JavaScript, in Node {version}: microseconds per token"), &lines))
}

fn time(program: &str, chain: &str, file: &Path) -> Result<f64> {
    let file = std::path::absolute(file)?;
    let answer = node::node()?.args(["bench/time.mjs", program, chain]).arg(file).read()?;
    answer.parse().with_context(|| format!("{program} printed `{answer}`, not a time"))
}
