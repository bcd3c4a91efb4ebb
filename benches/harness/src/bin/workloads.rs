//! Writes seeded workloads as logits files, so that every timing program gets the same input.

use std::{env, iter, path::Path};

use anyhow::{Result, bail};
use fastrand::Rng;
use harness::{Recording, Row};

const USAGE: &str = "usage: workloads long-history FROM.npy OUT.npy
       workloads flat|noise|rising VOCABULARY OUT.npy";
const LONG_HISTORY: usize = 4096;
/// Enough to fill the penalties' window.
const SHORT_HISTORY: usize = 64;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [kind, input, out] = args.as_slice() else { bail!(USAGE) };
    let rng = &mut Rng::with_seed(1);
    let file = match kind.as_str() {
        "long-history" => with_long_histories(Recording::load(Path::new(input))?, rng),
        _ => synthetic(kind, input.parse()?, rng)?,
    };
    file.save(Path::new(out))
}

/// A row that gives a sampler no help: nothing stands out, or every logit is a new maximum.
fn synthetic(kind: &str, vocabulary: u32, rng: &mut Rng) -> Result<Recording> {
    let ids = 0..vocabulary;
    let logits = match kind {
        "flat" => ids.map(|_| 0.0).collect(),
        "noise" => ids.map(|_| rng.f32() * 1e-3).collect(),
        "rising" => ids.map(|id| id as f32 / vocabulary as f32 * 20.0).collect(),
        _ => bail!(USAGE),
    };
    let history = iter::repeat_with(|| rng.u32(..vocabulary)).take(SHORT_HISTORY).collect();
    Ok(Recording { rows: vec![Row { logits, history }] })
}

fn with_long_histories(mut file: Recording, rng: &mut Rng) -> Recording {
    // A token's total logit over the rows stands in for how common it is.
    let total = |id| file.rows.iter().map(|row| row.logits[id]).sum();
    let common = best_first(&(0..file.vocabulary()).map(total).collect::<Vec<f32>>());
    for row in &mut file.rows {
        row.history = long_history(row, &common, rng);
    }
    file
}

/// Imitates a long text that repeats itself, and that ends with the row's own history.
fn long_history(row: &Row, common: &[u32], rng: &mut Rng) -> Vec<u32> {
    let likely = best_first(&row.logits);
    let mut text = Vec::new();
    while text.len() < LONG_HISTORY {
        match rng.u32(..500) {
            // The present context occurred before, so DRY has likely tokens to penalise.
            0..2 => {
                text.extend(&row.history[row.history.len().saturating_sub(rng.usize(2..=8))..]);
                text.push(zipf(&likely[..likely.len().min(40)], rng));
            }
            // An earlier phrase comes again; about a third of the text is such repeats.
            2..35 if !text.is_empty() => {
                let start = rng.usize(..text.len());
                text.extend_from_within(start..text.len().min(start + rng.usize(3..=12)));
            }
            _ => text.push(zipf(common, rng)),
        }
    }
    text.extend(&row.history);
    text.split_off(text.len() - LONG_HISTORY)
}

/// Picks the token of rank r with a probability of about 1/r, as words occur in text.
fn zipf(ranked: &[u32], rng: &mut Rng) -> u32 {
    ranked[(ranked.len() as f64).powf(rng.f64()) as usize - 1]
}

fn best_first(scores: &[f32]) -> Vec<u32> {
    let mut ids: Vec<u32> = (0..).take(scores.len()).collect();
    ids.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
    ids
}
