//! `cargo xtask bench`: picosampler's speed beside its peers', as Markdown tables.

mod chains;
mod grammar;
mod javascript;
mod measure;
mod options;
mod programs;
mod report;
mod workloads;

use anyhow::{Result, ensure};

use self::options::Options;

/// Builds what the options ask for, measures it and prints the report.
pub fn run(args: &[String]) -> Result<()> {
    if args.iter().any(|arg| arg == "--help") {
        println!("{}", options::USAGE);
        return Ok(());
    }
    let options = Options::parse(args)?;
    let mut cases = workloads::cases(&options)?;
    cases.retain(|case| options.programs.iter().any(|&program| case.runs_on(program)));
    let sections = javascript::report(&options)? + &grammar::report(&options)?;
    ensure!(!cases.is_empty() || !sections.is_empty(), "these options leave nothing to measure");
    measure::measure(&mut cases, &options)?;
    print!("{}{sections}", report::render(&cases, &options));
    Ok(())
}
