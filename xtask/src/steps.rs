//! Lists of named steps, of which the user may pick some.

use std::time::Instant;

use anyhow::{Result, ensure};

/// A name, and the work that it stands for.
pub type Step<Options> = (&'static str, fn(&Options) -> Result<()>);

/// Runs the steps named, or all if none is. A failure does not stop the later steps.
pub fn run<Options>(steps: &[Step<Options>], names: &[String], options: &Options) -> Result<()> {
    let known: Vec<&str> = steps.iter().map(|step| step.0).collect();
    check_names(names, &known)?;
    let mut failed = Vec::new();
    for (name, step) in steps.iter().filter(|step| is_picked(names, step.0)) {
        eprintln!("== {name}");
        let start = Instant::now();
        match step(options) {
            Ok(()) => println!("ok      {name} ({:.0} s)", start.elapsed().as_secs_f32()),
            Err(error) => {
                println!("FAILED  {name}");
                eprintln!("{error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "these steps failed: {}", failed.join(", "));
    Ok(())
}

/// Refuses an unknown name, so that a typing mistake cannot pass as an empty success.
pub fn check_names(names: &[String], known: &[&str]) -> Result<()> {
    for name in names {
        ensure!(known.contains(&name.as_str()), "`{name}` is not one of: {}", known.join(", "));
    }
    Ok(())
}

/// Whether `name` is among `names`, where an empty list picks everything.
pub fn is_picked(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|picked| picked == name)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use anyhow::bail;

    use super::*;

    const STEPS: &[Step<Cell<bool>>] = &[
        ("broken", |_| bail!("on purpose")),
        ("sound", |ran| {
            ran.set(true);
            Ok(())
        }),
    ];

    #[test]
    fn a_failure_is_reported_after_the_other_steps() {
        let ran = Cell::new(false);
        let error = run(STEPS, &[], &ran).unwrap_err();
        assert_eq!(error.to_string(), "these steps failed: broken");
        assert!(ran.get());
    }

    #[test]
    fn only_named_steps_run() {
        run(STEPS, &["sound".into()], &Cell::new(false)).unwrap();
    }

    #[test]
    fn an_unknown_name_runs_nothing() {
        let ran = Cell::new(false);
        run(STEPS, &["sound".into(), "suond".into()], &ran).unwrap_err();
        assert!(!ran.get());
    }
}
