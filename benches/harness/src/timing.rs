//! The timing method: each row's fastest repeat in thread CPU time, averaged over the rows.

use std::{env, hint::black_box, time::Duration};

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;

use crate::{Recording, Row};

const DEFAULT_REPEATS: u32 = 7;
/// Quick chains get more repeats, until they have used this much time.
const LEAST_TIME_PER_ROW: Duration = Duration::from_millis(3);

/// A sampler under test.
pub trait Subject {
    /// Untimed: returns to the initial state, then takes in the row's history.
    fn prepare(&mut self, row: &Row) -> Result<()>;

    /// Timed: samples a token and accepts it.
    fn step(&mut self, row: &Row) -> Result<u32>;
}

/// Times `subject`, which runs the chain named `chain`. The row is warm in cache, as it is after
/// a model's last layer. The variable `REPEATS` sets the least number of repeats per row.
pub fn micros_per_token(subject: &mut impl Subject, chain: &str, file: &Recording) -> Result<f64> {
    let least_repeats = match env::var("REPEATS") {
        Ok(text) => text.parse().context("REPEATS must be a whole number")?,
        Err(_) => DEFAULT_REPEATS,
    };
    let clock_cost = (0..1000).map(|_| ThreadTime::now().elapsed()).min().unwrap_or_default();
    let mut total = Duration::ZERO;
    for row in &file.rows {
        let maximum = row.logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let (mut fastest, mut spent, mut repeats) = (Duration::MAX, Duration::ZERO, 0);
        while repeats < least_repeats || spent < LEAST_TIME_PER_ROW {
            subject.prepare(row)?;
            let start = ThreadTime::now();
            let token = black_box(subject.step(black_box(row)));
            let took = start.elapsed();

            let logit = row.logits.get(token? as usize).context("the token is outside the row")?;
            ensure!(chain != "greedy" || *logit == maximum, "greedy missed the best token");
            fastest = fastest.min(took);
            spent += took;
            repeats += 1;
        }
        total += fastest.saturating_sub(clock_cost);
    }
    Ok(total.as_secs_f64() * 1e6 / file.rows.len() as f64)
}
