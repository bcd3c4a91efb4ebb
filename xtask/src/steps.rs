//! Lists of named steps, of which the user may pick some.

use std::{sync::Mutex, thread, time::Instant};

use anyhow::{Result, ensure};

/// A name, and the work that it stands for.
pub type Step<Options> = (&'static str, fn(&Options) -> Result<()>);

/// Runs the steps named, or all if none is. A failure does not stop the later steps.
pub fn run<Options: Sync>(
    steps: &[Step<Options>],
    names: &[String],
    options: &Options,
) -> Result<()> {
    run_lanes(&[steps], names, options)
}

/// The same for several lists, side by side. Much of a step keeps only one core busy.
pub fn run_lanes<Options: Sync>(
    lanes: &[&[Step<Options>]],
    names: &[String],
    options: &Options,
) -> Result<()> {
    let known: Vec<&str> = lanes.concat().iter().map(|step| step.0).collect();
    check_names(names, &known)?;
    let failed = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for lane in lanes {
            scope.spawn(|| {
                for step in lane.iter().filter(|step| is_picked(names, step.0)) {
                    if !passes(step, options) {
                        failed.lock().expect("pushing cannot panic").push(step.0);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner()?;
    ensure!(failed.is_empty(), "these steps failed: {}", failed.join(", "));
    Ok(())
}

fn passes<Options>((name, step): &Step<Options>, options: &Options) -> bool {
    eprintln!("== {name}");
    let start = Instant::now();
    let result = step(options);
    match &result {
        Ok(()) => println!("ok      {name} ({:.0} s)", start.elapsed().as_secs_f32()),
        Err(error) => {
            println!("FAILED  {name}");
            eprintln!("{error:#}");
        }
    }
    result.is_ok()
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
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use anyhow::bail;

    use super::*;

    const STEPS: &[Step<AtomicBool>] = &[
        ("broken", |_| bail!("on purpose")),
        ("sound", |ran| {
            ran.store(true, Relaxed);
            Ok(())
        }),
    ];

    #[test]
    fn a_failure_is_reported_after_the_other_steps() {
        for lanes in [&[STEPS][..], &[&STEPS[..1], &STEPS[1..]], &[&STEPS[1..], &STEPS[..1]]] {
            let ran = AtomicBool::new(false);
            let error = run_lanes(lanes, &[], &ran).unwrap_err();
            assert_eq!(error.to_string(), "these steps failed: broken");
            assert!(ran.into_inner());
        }
    }

    #[test]
    fn only_named_steps_run() {
        run(STEPS, &["sound".into()], &AtomicBool::new(false)).unwrap();
    }

    #[test]
    fn an_unknown_name_runs_nothing() {
        let ran = AtomicBool::new(false);
        run(STEPS, &["sound".into(), "suond".into()], &ran).unwrap_err();
        assert!(!ran.into_inner());
    }
}
