//! The `ratios` suite: chains of ours that must not cost much more than a neighbour does.

use anyhow::Result;

use super::{
    options::Options,
    programs::Program,
    report::{Line, figure, judged, section},
    workloads::stem,
};
use crate::steps::is_picked;

/// A chain, its neighbour, the capacities to try, and how many times as slow it may be.
pub const PAIRS: [(&str, &str, &[u32], f64); 4] = [
    ("gumbel", "temp", &[1024, 64], 2.0),
    ("top_n_sigma", "temp", &[1024, 64], 1.5),
    ("top_k_65", "top_k_64", &[64], 4.0),
    ("hot_tail_free", "hot_top_p", &[64], 30.0),
];

/// Measures what the options pick, and returns that section of the report; empty if nothing.
pub fn report(options: &Options) -> Result<String> {
    let (mut lines, files) = (Vec::new(), options.recordings()?);
    for (chain, neighbour, capacities, most) in PAIRS {
        for &capacity in capacities {
            let program = Program::Ours(capacity);
            let is_wanted =
                is_picked(&options.chains, chain) && options.programs.contains(&program);
            if !is_wanted || files.is_empty() {
                continue;
            }
            let executable = program.build()?;
            let mut line: Line = vec![
                ("Chain".into(), chain.into()),
                ("Against".into(), neighbour.into()),
                ("Candidates".into(), capacity.to_string()),
            ];
            let mut worst = 0.0_f64;
            for file in &files {
                let [slow, quick] = options
                    .best_of([chain, neighbour], |it| program.time(&executable, it, file))?;
                let [slow_text, quick_text, ratio] =
                    [slow, quick, slow / quick].map(|x| figure(Some(x)));
                line.push((stem(file).into(), format!("{slow_text}/{quick_text} = {ratio}")));
                worst = worst.max(slow / quick);
            }
            line.push(("Worst".into(), judged(worst, ..=most)));
            lines.push(line);
        }
    }
    Ok(section("Beside a neighbouring chain: microseconds per token", &lines))
}
