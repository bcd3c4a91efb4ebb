//! Running the timing programs.

use anyhow::Result;

use super::{options::Options, workloads::Case};

/// Fills in each case's best times. The figures of one ratio are taken moments apart, and the
/// repeats of one figure a round apart, so a spell of load on the machine spoils little.
pub fn measure(cases: &mut [Case], options: &Options) -> Result<()> {
    let mut programs = Vec::new();
    for &program in &options.programs {
        if cases.iter().any(|case| case.runs_on(program)) {
            eprintln!("building {program}");
            programs.push((program, program.build()?));
        }
    }
    for round in 1..=options.rounds.get() {
        eprintln!("round {round} of {}", options.rounds);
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
