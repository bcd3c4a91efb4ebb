//! The recorded figures, in the manual and the README.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{figures::Figure, record::Record, recorded_table, table::with_commas};
use crate::{firmware::measure::SIZE, manual, wasm};

const SORTING: &str = "Softmax and sort";

/// A row of the README: its heading, the key of our figure, and a peer's name and key.
const HEADLINES: [(&str, &str, Option<[&str; 2]>); 6] = [
    (
        "Cortex-M0: RAM for the chain above, stack included, bytes",
        "m0-ram-default-Os",
        Some([SORTING, "m0-baseline-ram-O3"]),
    ),
    ("Cortex-M0: RAM for any chain, bytes", "m0-ram-Os", None),
    (
        "Cortex-M0: instructions per logit, with penalties too",
        "m0-default-f32-O3",
        Some([SORTING, "m0-baseline-f32-O3"]),
    ),
    (
        "Cortex-M4F: instructions a step for llama2.c's chain, 512 tokens",
        "m4f-llama2-stories-512-c64-Os",
        Some(["Plain C", "m4f-llama2-stories-512-plain-c-Os"]),
    ),
    ("Cortex-M4F: flash for the chain above, bytes", "m4f-flash-default-Os", None),
    ("Cortex-M4F: flash for all stages, bytes", "m4f-flash-all-Os", None),
];

pub fn write() -> Result<()> {
    let record = Record::read()?;
    let shown = |key: &str| -> Result<String> {
        let figure = Figure::all().find(|figure| figure.key() == key);
        let value = record.value(figure.with_context(|| format!("there is no figure {key}"))?)?;
        Ok(if value < 100.0 { format!("{value:.1}") } else { with_commas(value) })
    };
    let mut table = String::from("| Footprint | picosampler | Beside it |\n|---|--:|--:|\n");
    for (heading, ours, peer) in HEADLINES {
        let peer = peer.map(|[name, key]| shown(key).map(|value| format!("{name}: {value}")));
        let peer = peer.transpose()?.unwrap_or_default();
        table += &format!("| {heading} | {} | {peer} |\n", shown(ours)?);
    }
    let core = download("core")?;
    table += &format!("| The npm package's download, gzipped, bytes | {core} |  |\n");

    manual::write(
        "docs/firmware.md",
        "budgets",
        &recorded_table(Figure::all().filter(is_in_manual))?,
    )?;
    manual::write("README.md", "footprint", &table)
}

/// The manual leaves out stand-ins, and rows that differ little from their neighbours.
fn is_in_manual(figure: &Figure) -> bool {
    let is_minor = ["synthetic", "c16", "f16", "gpt2"].iter().any(|word| figure.matches(&[word]));
    let is_at_size = figure.quantity.builds.iter().any(|build| build.level == SIZE);
    let is_per_logit = figure.quantity.heading.contains(" per ");
    !is_minor && (figure.level == SIZE) == (is_at_size && !is_per_logit)
}

/// From the record that `cargo xtask test wasm-size` holds the package to.
fn download(page: &str) -> Result<String> {
    let record: Value =
        serde_json::from_slice(&fs::read(wasm::folder().join("tests/size/record.json"))?)?;
    Ok(with_commas(record[page]["vite"].as_f64().with_context(|| format!("no size for {page}"))?))
}
