//! The timing method: each step's median over fresh matchers, whose caches start empty.

use std::fmt;

use harness::Row;

use crate::cases::{self, Case, Result};
use crate::engines::{Engine, Stepper};

const RUNS: usize = 7;
const MASK_WORDS: usize = 50_257_usize.div_ceil(32);

/// Microseconds over a case's steps.
pub struct Timing {
    pub mean: f64,
    worst: f64,
    /// How many masks are not the expected ones. llama.cpp lets some malformed UTF-8 through.
    pub differing: usize,
}

impl Timing {
    fn of(times: Vec<Vec<f64>>, differing: usize) -> Self {
        let medians: Vec<_> = times.into_iter().map(|it| cases::median(it.into_iter())).collect();
        let mean = medians.iter().sum::<f64>() / medians.len() as f64;
        Self { mean, worst: medians.into_iter().fold(0.0, f64::max), differing }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} / {:.0}", self.mean, self.worst)?;
        match self.differing {
            0 => Ok(()),
            count => write!(f, " ({count} masks differ)"),
        }
    }
}

pub fn masks<E: Engine>(case: &Case, fresh: impl Fn() -> Result<E>) -> Result<Timing> {
    let expected = case.expect.as_ref().ok_or("the case has no expected masks")?;
    let mut times = vec![Vec::new(); expected.len()];
    let (mut mask, mut differing) = (vec![0; MASK_WORDS], 0);
    for _ in 0..RUNS {
        let mut engine = fresh()?;
        differing = 0;
        for (step, times) in times.iter_mut().enumerate() {
            times.push(engine.mask(&mut mask)?);
            differing += usize::from(cases::summarise(&mask) != expected[step]);
            if let Some(&token) = case.tokens.get(step) {
                engine.accept(token)?;
            }
        }
    }
    Ok(Timing::of(times, differing))
}

/// Each step samples from the next row, and then accepts the case's token, so that every engine
/// meets the same positions. The row is warm in cache, as it is after a model's last layer.
pub fn steps<S: Stepper>(
    case: &Case,
    rows: &[Row],
    fresh: impl Fn() -> Result<S>,
) -> Result<Timing> {
    let mut times = vec![Vec::new(); case.tokens.len()];
    let mut logits = Vec::new();
    for _ in 0..RUNS {
        let mut stepper = fresh()?;
        for ((times, &token), row) in times.iter_mut().zip(&case.tokens).zip(rows.iter().cycle()) {
            logits.clone_from(&row.logits);
            times.push(stepper.step(&mut logits, token)?);
        }
    }
    Ok(Timing::of(times, 0))
}
