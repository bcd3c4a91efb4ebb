//! `cargo xtask bench`: picosampler's speed beside its peers', as Markdown tables.

mod chains;
mod grammar;
mod growth;
mod headline;
mod javascript;
mod native;
mod options;
mod programs;
mod ratios;
mod report;
mod workloads;

use std::time::Instant;

use anyhow::{Result, ensure};

use self::options::Options;
use crate::manual;

/// A suite's name, which is also that of its region in [`PAGE`], and what measures it.
type Suite = (&'static str, fn(&Options) -> Result<String>);

const SUITES: [Suite; 8] = [
    ("rows", |options| native::report("rows", options)),
    ("ratios", ratios::report),
    ("history", |options| native::report("history", options)),
    ("scaling", |options| native::report("scaling", options)),
    ("growth", growth::report),
    ("grammar", grammar::report),
    ("schema", grammar::schema_report),
    ("javascript", javascript::report),
];

const PAGE: &str = "docs/performance.md";

/// Builds what the options ask for, measures it and prints the report.
pub fn run(args: &[String]) -> Result<()> {
    if args.iter().any(|arg| arg == "--help") {
        println!("{}", options::USAGE);
        return Ok(());
    }
    let options = Options::parse(args)?;
    let machine = report::machine(&options)?;
    println!("{machine}");
    let mut is_empty = true;
    for (name, measure) in SUITES.iter().filter(|suite| options.has_suite(suite.0)) {
        let start = Instant::now();
        let section = measure(&options)?;
        if section.is_empty() {
            continue;
        }
        is_empty = false;
        print!("{section}");
        eprintln!("{name} took {:.0} s", start.elapsed().as_secs_f32());
        if options.write {
            manual::write(PAGE, "machine", &machine)?;
            manual::write(PAGE, name, &report::with_captions(&section))?;
        }
    }
    ensure!(!is_empty, "these options leave nothing to measure");
    if options.write {
        manual::write("README.md", "speed", &headline::table(PAGE)?)?;
    }
    Ok(())
}
