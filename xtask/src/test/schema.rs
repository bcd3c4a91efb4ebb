//! JSON Schemas against Python's validator: the checkout's own, random ones and the full sets.

use std::{path::Path, process::Command};

use anyhow::Result;

use crate::{paths, process::Run, replay_schema, setup::python};

const RANDOM_SEED: &str = "1";
const RANDOM_CASES: &str = "150";

/// Each file of the full data, and its targets: 455 of 496, and 200 of 343.
const FULL_SETS: [(&str, &str); 2] = [
    ("schemas/real.jsonl", "--passed=0.917 --short=0.02 --table=4096"),
    ("schemas/suite.jsonl", "--passed=0.583"),
];

pub fn run(shared: Option<&Path>) -> Result<()> {
    let (python, runner) =
        (python::environment("schema")?.join("bin/python"), replay_schema::build()?);
    let script = |name: &str| {
        let mut command = Command::new(&python);
        command.arg(paths::root().join("tests/conformance").join(name));
        command
    };
    let random = paths::target().join("random-schemas.jsonl");
    script("random_schemas.py").args([RANDOM_SEED, RANDOM_CASES]).arg(&random).run()?;
    let own = [
        (paths::root().join("tests/data/schema/cases.jsonl"), "--passed=1 --short=0 --table=4096"),
        // Some of its instances have their keys in another order, or items that are too alike.
        (random, "--passed=0.8"),
    ];
    let full =
        shared.into_iter().flat_map(|it| FULL_SETS.map(|(file, targets)| (it.join(file), targets)));
    for (file, targets) in own.into_iter().chain(full) {
        eprint!("{}: ", file.display());
        script("check_schema.py")
            .arg(file)
            .arg("--walks")
            .args(targets.split(' '))
            .arg("--")
            .arg(&runner)
            .run()?;
    }
    Ok(())
}
