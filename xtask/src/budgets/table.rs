//! The figures as a Markdown table.

use super::figures::{Figure, QUANTITIES};
use crate::firmware::{chip::CHIPS, measure::Level};

/// A row for each quantity and opt-level that was measured. Limits follow in brackets.
pub fn markdown(measured: &[(Figure, f64)], levels: [Level; 2]) -> String {
    let titles = CHIPS.map(|chip| chip.title).join(" | ");
    let mut table = format!("| Figure (limit) | opt-level | {titles} |\n|---|---|--:|--:|--:|\n");
    for (quantity, heading) in QUANTITIES {
        for level in levels {
            let cells = CHIPS.map(|chip| {
                let found = measured.iter().find(|m| m.0 == Figure { quantity, chip, level });
                found.map(|&(figure, value)| cell(figure, value)).unwrap_or_default()
            });
            if cells.iter().any(|cell| !cell.is_empty()) {
                table += &format!("| {heading} | {} | {} |\n", level.name, cells.join(" | "));
            }
        }
    }
    table
}

fn cell(figure: Figure, value: f64) -> String {
    let shown = if value < 100.0 { format!("{value:.1}") } else { with_commas(value) };
    match figure.limit() {
        Some(limit) => format!("{shown} ({})", with_commas(limit)),
        None => shown,
    }
}

fn with_commas(value: f64) -> String {
    match value.round() as u64 {
        whole @ ..1000 => whole.to_string(),
        whole => format!("{},{:03}", with_commas((whole / 1000) as f64), whole % 1000),
    }
}
