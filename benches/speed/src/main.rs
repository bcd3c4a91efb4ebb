//! Prints picosampler's microseconds per token for one chain on one logits file, or for one
//! operation at one size.
//!
//! To profile: `REPEATS=5000 perf record target/release/speed 1024 default gpt2.npy`.

mod growth;

use std::{env, path::Path};

use anyhow::{Result, bail, ensure};
use harness::{Recording, Row, Subject, micros_per_token};
use picosampler::{Chain, Sampler};

const SEED: u64 = 1;
const SHORT_HISTORY: usize = 256;
const LONG_HISTORY: usize = 4096;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let micros = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["growth", operation, size] => growth::micros(operation, size.parse()?),
        [capacity, chain, file] => time_at(capacity, chain, Path::new(file)),
        _ => bail!("usage: speed 64|1024 CHAIN FILE.npy, or speed growth OPERATION SIZE"),
    }?;
    println!("{micros:.3}");
    Ok(())
}

fn time_at(capacity: &str, chain: &str, file: &Path) -> Result<f64> {
    let file = Recording::load(file)?;
    match (capacity, chain.starts_with("long_")) {
        ("64", false) => time::<64, SHORT_HISTORY>(chain, &file),
        ("64", true) => time::<64, LONG_HISTORY>(chain, &file),
        ("1024", false) => time::<1024, SHORT_HISTORY>(chain, &file),
        ("1024", true) => time::<1024, LONG_HISTORY>(chain, &file),
        _ => bail!("the capacity must be 64 or 1024"),
    }
}

/// The chains of `llama_time.cpp`, then those that only we run. `window` is the whole history.
fn chain_named(name: &str, window: u32) -> Result<Chain> {
    let start = Chain::new();
    let penalties = |last_n| start.penalties(last_n, 1.1, 0.0, 0.0);
    let dry = |chain: Chain| chain.dry(0.8, 1.75, 2, window);
    let default = |chain: Chain| chain.top_k(40).top_p(0.95).min_p(0.05).temperature(0.8).dist();
    Ok(match name {
        "greedy" => start.greedy(),
        "default" => default(start),
        "default_pen" => default(penalties(64)),
        "default_pen_dry" => default(dry(penalties(64))),
        "top_p" => start.top_p(0.95).temperature(0.8).dist(),
        "min_p" => start.min_p(0.05).temperature(0.8).dist(),
        "temp" => start.temperature(0.8).dist(),
        "typical" => start.typical(0.9).dist(),
        "mirostat2" => start.mirostat_v2(5.0, 0.1),
        "long_pen" => default(penalties(window)),
        "long_dry" => default(dry(start)),
        "long_pen_dry" => default(dry(penalties(window))),
        "gumbel" => start.temperature(0.8).gumbel(),
        "top_n_sigma" => start.top_n_sigma(1.0).temperature(0.8).dist(),
        "top_k_64" => start.top_k(64).temperature(0.8).dist(),
        "top_k_65" => start.top_k(65).temperature(0.8).dist(),
        "hot_tail_free" => start.temperature(1.5).tail_free(0.95).dist(),
        "hot_top_p" => start.temperature(1.5).top_p(0.95).dist(),
        _ => bail!("there is no chain `{name}`"),
    })
}

fn time<const CANDIDATES: usize, const HISTORY: usize>(
    name: &str,
    file: &Recording,
) -> Result<f64> {
    let chain = chain_named(name, HISTORY as u32)?;
    let mut sampler = Sampler::<CANDIDATES, HISTORY>::new(chain, SEED)?;
    if name.ends_with("_dry") {
        ensure!(
            file.rows.iter().all(|row| row.history.len() <= HISTORY),
            "a history is over {HISTORY} tokens long, so llama.cpp's DRY would do more work"
        );
        // llama.cpp needs a breaker, so both get the same one.
        sampler.set_breakers(&[&[0]])?;
    }
    micros_per_token(&mut Ours(sampler), name, file)
}

struct Ours<const CANDIDATES: usize, const HISTORY: usize>(Sampler<CANDIDATES, HISTORY>);

impl<const CANDIDATES: usize, const HISTORY: usize> Subject for Ours<CANDIDATES, HISTORY> {
    fn prepare(&mut self, row: &Row) -> Result<()> {
        self.0.reset();
        Ok(self.0.accept_all(&row.history)?)
    }

    fn step(&mut self, row: &Row) -> Result<u32> {
        let token = self.0.sample(row.logits.as_slice())?;
        self.0.accept(token)?;
        Ok(token)
    }
}
