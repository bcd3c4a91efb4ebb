//! The `rows`, `history` and `scaling` suites: chains on files, beside the native peers.

use anyhow::Result;

use super::{
    options::Options,
    report,
    workloads::{self, Case},
};

/// Measures what the options pick of `suite`, and returns that section; empty if nothing.
pub fn report(suite: &str, options: &Options) -> Result<String> {
    let mut cases = workloads::cases(suite, options)?;
    cases.retain(|case| options.programs.iter().any(|&program| case.runs_on(program)));
    measure(&mut cases, options)?;
    Ok(report::render(&cases))
}

/// Fills in each case's best times. The figures of one ratio are taken moments apart, and the
/// repeats of one figure a round apart, so a spell of load on the machine spoils little.
fn measure(cases: &mut [Case], options: &Options) -> Result<()> {
    let mut programs = Vec::new();
    for &program in &options.programs {
        if cases.iter().any(|case| case.runs_on(program)) {
            programs.push((program, program.build()?));
        }
    }
    for _ in 0..options.rounds.get() {
        for case in &mut *cases {
            for (program, executable) in &programs {
                if case.runs_on(*program) {
                    let micros = program.time(executable, case.chain.name, &case.file)?;
                    let best = case.micros.entry(*program).or_insert(micros);
                    *best = best.min(micros);
                }
            }
        }
    }
    Ok(())
}
