//! JSON Schemas against Python's validator: the checkout's own, random ones and the full sets.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{manual, paths, process::Run, replay_schema, setup::python};

const RANDOM_SEED: &str = "1";
const RANDOM_CASES: &str = "150";

/// Each file of the full data, its title, and its targets: 455 of 496, and 200 of 343.
const FULL_SETS: [[&str; 3]; 2] = [
    [
        "schemas/real.jsonl",
        "A sample of JSONSchemaBench's MaskBench",
        "--passed=0.917 --short=0.02 --table=4096",
    ],
    ["schemas/suite.jsonl", "JSON Schema Test Suite, 2020-12", "--passed=0.583"],
];

/// The manual's columns, and their keys in the checker's summary.
const COLUMNS: [(&str, &str); 9] = [
    ("Schemas", "schemas"),
    ("Passed", "passed"),
    ("Refused", "refused"),
    ("Reject a valid instance", "valid_rejected"),
    ("Accept an invalid one", "invalid_accepted"),
    ("Valid texts", "walks_valid"),
    ("Invalid or cut off", "walks_wrong"),
    ("Limit too small", "walks_refused"),
    ("Median table, bytes", "table_p50"),
];

pub fn run(shared: Option<&Path>) -> Result<()> {
    let random = paths::target().join("random-schemas.jsonl");
    script("random_schemas.py")?.args([RANDOM_SEED, RANDOM_CASES]).arg(&random).run()?;
    let own = [
        (paths::root().join("tests/data/schema/cases.jsonl"), "--passed=1 --short=0 --table=4096"),
        // Some of its instances have their keys in another order, or items that are too alike.
        (random, "--passed=0.9"),
    ];
    let full =
        shared.iter().flat_map(|it| FULL_SETS.map(|[file, _, targets]| (it.join(file), targets)));
    own.into_iter().chain(full).try_for_each(|(file, targets)| {
        eprint!("{}: ", file.display());
        checker(&file, targets)?.run()
    })
}

/// `cargo xtask schema-figures FOLDER`
pub fn write_figures(args: &[String]) -> Result<()> {
    let [shared] = args else { bail!("give the folder of the full test data") };
    let titles = COLUMNS.map(|column| column.0).join(" | ");
    let mut table = format!("| Set | {titles} |\n|---|{}\n", "--:|".repeat(COLUMNS.len()));
    for [file, title, targets] in FULL_SETS {
        let output = checker(&Path::new(shared).join(file), targets)?.read()?;
        let summary: Value = serde_json::from_str(output.lines().last().context("no summary")?)?;
        let cells = COLUMNS.map(|(_, key)| summary[key].as_u64().unwrap_or(0).to_string());
        table += &format!("| {title} | {} |\n", cells.join(" | "));
    }
    manual::write("docs/schema.md", "schemas", &table)
}

fn script(name: &str) -> Result<Command> {
    let mut command = Command::new(python::environment("schema")?.join("bin/python"));
    command.arg(paths::root().join("tests/conformance").join(name));
    Ok(command)
}

fn checker(cases: &Path, targets: &str) -> Result<Command> {
    let mut command = script("check_schema.py")?;
    command
        .arg(cases)
        .arg("--walks")
        .args(targets.split(' '))
        .arg("--")
        .arg(replay_schema::build()?);
    Ok(command)
}
