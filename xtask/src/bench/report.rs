//! The measurements as Markdown tables, judged against the targets.

use std::{
    env, fs,
    ops::{Bound, RangeBounds},
    process::Command,
};

use anyhow::Result;

use super::{
    chains::Target,
    options::Options,
    programs::Program,
    workloads::{Case, LARGE_VOCABULARY, SMALL_VOCABULARY, Suite},
};
use crate::process::Run;

/// The targets hold for this column.
const JUDGED: Program = Program::Ours(1024);
/// The most that the time per logit may grow over a tenfold vocabulary. Quadratic work would
/// give 10; the slack above 1 is for a row that outgrows the processor's cache.
const GROWTH_LIMIT: f64 = 2.0;
const NO_FIGURE: &str = "-";

/// A line of a table: each cell with its column's heading.
pub type Line = Vec<(String, String)>;

/// The section for cases of one suite.
pub fn render(cases: &[Case]) -> String {
    let comparisons = || cases.iter().map(comparison).collect::<Vec<_>>();
    match cases.first().map(|case| case.suite) {
        None => String::new(),
        Some(Suite::Rows) => section("Recorded rows: microseconds per token", &comparisons()),
        Some(Suite::History) => {
            section("4,096 tokens of history: microseconds per token", &comparisons())
        }
        Some(Suite::Scaling { .. }) => {
            section("Nanoseconds per logit, at 100,000 tokens → 1,000,000", &scaling(cases))
        }
    }
}

/// A table under its title, or nothing if it has no lines.
pub fn section(title: &str, lines: &[Line]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!(
            "
## {title}

{}",
            table(lines)
        )
    }
}

/// A section for a page that has headings of its own.
pub fn with_captions(section: &str) -> String {
    let caption = |line: &str| match line.strip_prefix("## ") {
        Some(title) => format!(
            "{title}.
"
        ),
        None => format!(
            "{line}
"
        ),
    };
    section.lines().map(caption).collect()
}

fn comparison(case: &Case) -> Line {
    let mut line = labels(case);
    for program in Program::ALL {
        line.push((program.to_string(), figure(case.micros.get(&program).copied())));
    }
    let speed_up = figure(ratio(case, Program::Llama, JUDGED));
    line.push(("llama.cpp / ours".into(), speed_up));
    line.push(("Target".into(), target_verdict(case).unwrap_or(NO_FIGURE.into())));
    line.push(("Ahead of every peer".into(), is_ahead(case).map_or(NO_FIGURE, verdict).into()));
    line
}

fn target_verdict(case: &Case) -> Option<String> {
    Some(match case.chain.target {
        Target::Faster(least) => {
            format!("{} (≥ {least})", verdict(ratio(case, Program::Llama, JUDGED)? >= least))
        }
        Target::NearFloor(most) => {
            let passes = ratio(case, JUDGED, Program::Floor)?;
            format!("{} ({passes:.2} bare passes; ≤ {most})", verdict(passes <= most))
        }
        Target::Unset => return None,
    })
}

/// Unknown unless every peer that has the chain was measured.
fn is_ahead(case: &Case) -> Option<bool> {
    let mut peers = [Program::Llama].iter().chain(case.chain.rust_peers);
    peers.try_fold(true, |ahead, &peer| Some(ahead & (ratio(case, peer, JUDGED)? > 1.0)))
}

/// A line for each chain. It shows the largest capacity's times, and judges those of all.
fn scaling(cases: &[Case]) -> Vec<Line> {
    let line = |cases: &[Case]| {
        let sized =
            |vocabulary| cases.iter().filter(move |c| c.suite == Suite::Scaling { vocabulary });
        let (mut line, mut worst) = (vec![("Chain".into(), cases[0].chain.name.into())], 0.0_f64);
        for (small, large) in sized(SMALL_VOCABULARY).zip(sized(LARGE_VOCABULARY)) {
            let mut cell = String::new();
            for (before, after) in small.micros.values().zip(large.micros.values()) {
                let before = before * 1e3 / f64::from(SMALL_VOCABULARY);
                let after = after * 1e3 / f64::from(LARGE_VOCABULARY);
                cell = format!("{} → {}", figure(Some(before)), figure(Some(after)));
                worst = worst.max(after / before);
            }
            line.push((small.file_name.clone(), cell));
        }
        line.push(("Worst growth".into(), judged(worst, ..=GROWTH_LIMIT)));
        line
    };
    cases.chunk_by(|a, b| a.chain.name == b.chain.name).map(line).collect()
}

fn labels(case: &Case) -> Line {
    vec![("Chain".into(), case.chain.name.into()), ("File".into(), case.file_name.clone())]
}

fn ratio(case: &Case, over: Program, under: Program) -> Option<f64> {
    Some(case.micros.get(&over)? / case.micros.get(&under)?)
}

/// A figure, whether it is within `target`, and the target's bound.
pub fn judged(value: f64, target: impl RangeBounds<f64>) -> String {
    let bound = match (target.start_bound(), target.end_bound()) {
        (Bound::Included(least), _) => format!("≥ {least}"),
        (_, Bound::Included(most)) => format!("≤ {most}"),
        _ => unreachable!("a target includes its bound"),
    };
    format!("{}, {} ({bound})", figure(Some(value)), verdict(target.contains(&value)))
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

pub fn figure(value: Option<f64>) -> String {
    match value {
        Some(value @ 100.0..) => format!("{value:.0}"),
        Some(value @ 10.0..) => format!("{value:.1}"),
        Some(value @ 0.1..) => format!("{value:.2}"),
        Some(value) => format!("{value:.3}"),
        None => NO_FIGURE.into(),
    }
}

/// Aligned for a terminal, without the columns in which nothing was measured.
fn table(lines: &[Line]) -> String {
    let mut rows = vec![String::from("|"); lines.len() + 2];
    for (column, (heading, _)) in lines[0].iter().enumerate() {
        let cells: Vec<&str> = lines.iter().map(|line| line[column].1.as_str()).collect();
        if cells.iter().all(|&cell| cell == NO_FIGURE) {
            continue;
        }
        let width =
            cells.iter().fold(heading.chars().count(), |most, cell| most.max(cell.chars().count()));
        let rule = "-".repeat(width);
        for (row, cell) in rows.iter_mut().zip([heading.as_str(), &rule].iter().chain(&cells)) {
            *row += &format!(" {cell:width$} |");
        }
    }
    rows.join("\n") + "\n"
}

/// A sentence on where and how the figures are taken.
pub fn machine(options: &Options) -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let processor = model.map_or(env::consts::ARCH, |(_, name)| name);
    let compiler = Command::new("rustc").arg("--version").read()?;
    Ok(format!("Processor: {processor}. Compiler: {compiler}. Rounds: {}.", options.rounds))
}

#[cfg(test)]
mod tests {
    use super::{Program::*, *};
    use crate::bench::chains::ORDINARY;

    fn case(suite: Suite, chain: &str, micros: &[(Program, f64)]) -> Case {
        Case {
            suite,
            chain: ORDINARY.iter().find(|known| known.name == chain).unwrap(),
            file_name: "file".into(),
            file: "file.npy".into(),
            micros: micros.iter().copied().collect(),
        }
    }

    #[test]
    fn targets_are_judged_at_their_bounds() {
        let met = |chain, ours, other| {
            let case = case(Suite::Rows, chain, &[(JUDGED, ours), other]);
            target_verdict(&case).map(|text| text.starts_with("met"))
        };
        assert_eq!(met("default", 5.0, (Llama, 50.0)), Some(true));
        assert_eq!(met("default", 5.1, (Llama, 50.0)), Some(false));
        assert_eq!(met("greedy", 3.0, (Floor, 2.0)), Some(true));
        assert_eq!(met("greedy", 3.1, (Floor, 2.0)), Some(false));
        assert_eq!(met("greedy", 3.0, (Llama, 50.0)), None);
    }

    #[test]
    fn a_bound_is_met_and_no_figure_is_not() {
        assert_eq!(judged(2.0, ..=2.0), "2.00, met (≤ 2)");
        assert_eq!(judged(29.9, 30.0..), "29.9, MISSED (≥ 30)");
        assert!(judged(f64::NAN, ..=2.0).contains("MISSED"));
    }

    #[test]
    fn ahead_means_of_every_peer() {
        let ahead = |micros: &[_]| is_ahead(&case(Suite::Rows, "min_p", micros));
        assert_eq!(ahead(&[(JUDGED, 5.0), (Llama, 50.0), (LlmSamplers, 6.0)]), Some(true));
        assert_eq!(ahead(&[(JUDGED, 5.0), (Llama, 50.0), (LlmSamplers, 4.0)]), Some(false));
        assert_eq!(ahead(&[(JUDGED, 5.0), (Llama, 50.0)]), None);
    }

    #[test]
    fn quadratic_growth_is_missed() {
        let report = |large| {
            let cases = [(SMALL_VOCABULARY, 10.0), (LARGE_VOCABULARY, large)].map(
                |(vocabulary, micros)| {
                    case(Suite::Scaling { vocabulary }, "temp", &[(JUDGED, micros)])
                },
            );
            table(&scaling(&cases))
        };
        assert!(!report(100.0).contains("MISSED"));
        assert!(report(1000.0).contains("MISSED"));
    }
}
