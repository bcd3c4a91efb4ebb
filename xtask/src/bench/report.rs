//! The measurements as Markdown tables, judged against the targets.

use std::{env, fs};

use super::{
    chains::Target,
    options::Options,
    programs::Program,
    workloads::{Case, LARGE_VOCABULARY, SMALL_VOCABULARY, Suite},
};

/// The targets hold for this column.
const JUDGED: Program = Program::Ours(1024);
/// The most that the time per logit may grow over a tenfold vocabulary. Quadratic work would
/// give 10; the slack above 1 is for a row that outgrows the processor's cache.
const GROWTH_LIMIT: f64 = 2.0;
const NO_FIGURE: &str = "-";

/// A line of a table: each cell with its column's heading.
pub type Line = Vec<(String, String)>;

pub fn render(cases: &[Case], options: &Options) -> String {
    let comparisons =
        |suite| cases.iter().filter(|case| case.suite == suite).map(comparison).collect();
    let sections = [
        ("Recorded rows: microseconds per token", comparisons(Suite::Rows)),
        ("4,096 tokens of history: microseconds per token", comparisons(Suite::History)),
        ("Scaling: nanoseconds per logit", scaling(cases)),
    ];
    let mut text =
        format!("{}. Thread CPU time, best of {} round(s).\n", processor(), options.rounds);
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n## {title}\n\n{}", table(lines));
    }
    text
}

fn comparison(case: &Case) -> Line {
    let mut line = labels(case);
    for program in Program::ALL {
        line.push((program.to_string(), figure(case.micros.get(&program).copied())));
    }
    for capacity in [1024, 64] {
        let speed_up = ratio(case, Program::Llama, Program::Ours(capacity));
        line.push((format!("llama.cpp / ours, {capacity}"), figure(speed_up)));
    }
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

fn scaling(cases: &[Case]) -> Vec<Line> {
    let sized = |vocabulary| cases.iter().filter(move |c| c.suite == Suite::Scaling { vocabulary });
    let line = |(small, large): (&Case, &Case)| {
        let mut line = labels(small);
        let mut in_step = true;
        for (program, (before, after)) in
            small.micros.keys().zip(small.micros.values().zip(large.micros.values()))
        {
            let before = before * 1e3 / f64::from(SMALL_VOCABULARY);
            let after = after * 1e3 / f64::from(LARGE_VOCABULARY);
            line.push((format!("{program}: {SMALL_VOCABULARY} tokens"), figure(Some(before))));
            line.push((format!("{LARGE_VOCABULARY} tokens"), figure(Some(after))));
            line.push(("growth".into(), figure(Some(after / before))));
            in_step &= after / before <= GROWTH_LIMIT;
        }
        line.push((format!("Growth ≤ {GROWTH_LIMIT}"), verdict(in_step).into()));
        line
    };
    sized(SMALL_VOCABULARY).zip(sized(LARGE_VOCABULARY)).map(line).collect()
}

fn labels(case: &Case) -> Line {
    vec![("Chain".into(), case.chain.name.into()), ("File".into(), case.file_name.clone())]
}

fn ratio(case: &Case, over: Program, under: Program) -> Option<f64> {
    Some(case.micros.get(&over)? / case.micros.get(&under)?)
}

pub fn verdict(met: bool) -> &'static str {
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
pub fn table(lines: &[Line]) -> String {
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

fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    model.map_or(env::consts::ARCH, |(_, name)| name).to_owned()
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
