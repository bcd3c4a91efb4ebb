//! Operations whose cost must keep in step with their size. The sampler's capacity is that size too,
//! so that no cost hides in a constant.

use std::{hint::black_box, iter, time::Duration};

use anyhow::{Result, bail, ensure};
use cpu_time::ThreadTime;
use fastrand::Rng;
use picosampler::{Chain, Sampler};

const VOCABULARY: u32 = 250_002;
/// Repeats go on for this long.
const LEAST_TIME: Duration = Duration::from_millis(100);

pub fn micros(operation: &str, size: usize) -> Result<f64> {
    // A bias list takes two words for each entry, and one more.
    match (operation, size) {
        ("set_bias", 1000) => set_bias::<2001>(size),
        ("set_bias", 10_000) => set_bias::<20_001>(size),
        ("set_bias", 100_000) => set_bias::<200_001>(size),
        (_, 655) => on_history::<655>(operation),
        (_, 6553) => on_history::<6553>(operation),
        (_, 65_535) => on_history::<65_535>(operation),
        _ => bail!("`{operation}` is not built for the size {size}"),
    }
}

fn set_bias<const LISTS: usize>(entries: usize) -> Result<f64> {
    let mut tokens: Vec<u32> = (0..VOCABULARY).collect();
    Rng::with_seed(1).shuffle(&mut tokens);
    let bias: Vec<_> = tokens[..entries].iter().map(|&token| (token, -1.0)).collect();
    let mut sampler = Sampler::<64, 0, LISTS>::new(Chain::new().logit_bias().dist(), 1)?;
    fastest(&mut sampler, |it| Ok(it.set_bias(&[])?), |it| Ok(it.set_bias(&bias)?))
}

fn on_history<const HISTORY: usize>(operation: &str) -> Result<f64> {
    let mut rng = Rng::with_seed(1);
    let text: Vec<_> = iter::repeat_with(|| rng.u32(..VOCABULARY)).take(HISTORY).collect();
    let chain = Chain::new().penalties(Chain::WHOLE_HISTORY, 1.1, 0.0, 0.0).dist();
    let sampler = &mut Sampler::<64, HISTORY>::new(chain, 1)?;
    sampler.accept_all(&text)?;
    let mut saved = vec![0; sampler.saved_size()];
    sampler.save(&mut saved)?;

    let reset = |sampler: &mut Sampler<64, HISTORY>| {
        sampler.reset();
        Ok(())
    };
    let kept = if operation == "catch_up" { &text[..HISTORY - 1] } else { &text };
    let micros = match operation {
        "accept_all" => fastest(sampler, reset, |it| Ok(it.accept_all(&text)?)),
        "restore" => fastest(sampler, reset, |it| Ok(it.restore(&saved).map(drop)?)),
        "catch_up" => fastest(sampler, |it| Ok(it.catch_up(&text)?), |it| Ok(it.catch_up(kept)?)),
        _ => bail!("there is no operation `{operation}`"),
    }?;
    ensure!(sampler.history() == kept, "`{operation}` left a wrong history");
    Ok(micros)
}

/// The fastest of `operate`'s repeats, each after `prepare`, less the cost of reading the clock.
fn fastest<T>(
    subject: &mut T,
    prepare: impl Fn(&mut T) -> Result<()>,
    operate: impl Fn(&mut T) -> Result<()>,
) -> Result<f64> {
    let clock_cost = (0..1000).map(|_| ThreadTime::now().elapsed()).min().unwrap_or_default();
    let (first, mut best) = (ThreadTime::now(), Duration::MAX);
    while first.elapsed() < LEAST_TIME {
        prepare(subject)?;
        let start = ThreadTime::now();
        operate(black_box(subject))?;
        best = best.min(start.elapsed());
    }
    Ok(best.saturating_sub(clock_cost).as_secs_f64() * 1e6)
}
