//! The `growth` suite: operations other than sampling, at sizes ten times apart.

use std::process::Command;

use anyhow::Result;

use super::{
    options::Options,
    programs::Program,
    report::{Line, figure, judged, section},
};
use crate::{process::Run, steps::is_picked};

const HISTORIES: [u32; 3] = [655, 6553, 65_535];
pub const OPERATIONS: [(&str, [u32; 3]); 4] = [
    ("set_bias", [1000, 10_000, 100_000]),
    ("accept_all", HISTORIES),
    ("restore", HISTORIES),
    ("catch_up", HISTORIES),
];
/// How many times as much ten times the size may cost.
const MOST_GROWTH: f64 = 15.0;

/// Measures what the options pick, and returns that section of the report; empty if nothing.
pub fn report(options: &Options) -> Result<String> {
    let mut lines: Vec<Line> = Vec::new();
    for (operation, sizes) in OPERATIONS {
        if !is_picked(&options.chains, operation) {
            continue;
        }
        let executable = Program::Ours(64).build()?;
        let micros = options.best_of(sizes, |size| {
            let mut command = Command::new(&executable);
            Ok(command.args(["growth", operation, &size.to_string()]).read()?.parse()?)
        })?;
        let growth = [micros[1] / micros[0], micros[2] / micros[1]];
        let list = |values: &[f64]| {
            values.iter().map(|&value| figure(Some(value))).collect::<Vec<_>>().join("; ")
        };
        lines.push(vec![
            ("Operation".into(), operation.into()),
            ("Sizes".into(), sizes.map(|size| size.to_string()).join("; ")),
            ("Microseconds".into(), list(&micros)),
            ("Growth".into(), list(&growth)),
            ("Worst".into(), judged(growth[0].max(growth[1]), ..=MOST_GROWTH)),
        ]);
    }
    Ok(section("At ten times the size", &lines))
}
