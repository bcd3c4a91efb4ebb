//! The figures as a Markdown table.

use super::figures::Figure;
use crate::firmware::chip::CHIPS;

/// A row for each quantity and opt-level that was measured. Limits follow in brackets.
pub fn markdown(measured: &[(Figure, f64)], toolchain: &str) -> String {
    let titles = CHIPS.map(|chip| chip.title).join(" | ");
    let mut table = format!("| Figure (limit) | opt-level | {titles} |\n|---|---|--:|--:|--:|\n");
    for row in measured.chunk_by(|(a, _), (b, _)| (a.quantity, a.level) == (b.quantity, b.level)) {
        let cells = CHIPS.map(|chip| {
            let found = row.iter().find(|(figure, _)| figure.chip == chip);
            found.map(|&(figure, value)| cell(figure, value)).unwrap_or_default()
        });
        let Figure { quantity, level, .. } = row[0].0;
        table += &format!("| {} | {} | {} |\n", quantity.heading, level.name, cells.join(" | "));
    }
    format!("{table}\nBuilt by {toolchain}.\n")
}

fn cell(figure: Figure, value: f64) -> String {
    let shown = if value < 100.0 { format!("{value:.1}") } else { with_commas(value) };
    match figure.limit {
        Some(limit) => format!("{shown} ({})", with_commas(limit)),
        None => shown,
    }
}

pub fn with_commas(value: f64) -> String {
    match value.round() as u64 {
        whole @ ..1000 => whole.to_string(),
        whole => format!("{},{:03}", with_commas((whole / 1000) as f64), whole % 1000),
    }
}
