//! Turns rows of small vocabularies into statics: synthetic ones, and llama2.c's if they are at hand.

use std::{fs, path::Path};

use files::npy;
use rand_xoshiro::Xoshiro128PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::{Result, shared};

const STORIES: [(usize, &str); 2] = [(512, "stories260k.npy"), (4096, "stories3m.npy")];
const SYNTHETIC_ROWS: usize = 50;
/// llama2.c's vocabularies begin with three marks and the 256 bytes, which are seldom likely.
const RARE_TOKENS: usize = 259;

pub fn write(out: &Path) -> Result {
    let mut source = String::from("&[");
    let mut embed = |name: &str, tokens: usize, rows: Vec<Vec<f32>>| -> Result {
        if rows.iter().any(|row| row.len() != tokens || !row.iter().all(|x| x.is_finite())) {
            return Err(format!("the {name} rows should have {tokens} finite logits").into());
        }
        let (path, logits) = (out.join(format!("{name}-{tokens}.f32")), rows.concat());
        fs::write(&path, logits.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>())?;
        let logits = format!("&must_cast::<_, [f32; {}]>(*include_bytes!({path:?}))", logits.len());
        source += &format!("RowSet {{ name: {name:?}, tokens: {tokens}, logits: {logits} }},");
        Ok(())
    };
    for (tokens, file) in STORIES {
        embed("synthetic", tokens, synthetic(tokens))?;
        if let Some(shared) = shared() {
            let path = shared.join("llama2c").join(file);
            println!("cargo::rerun-if-changed={}", path.display());
            embed("stories", tokens, npy::read_rows(&path)?)?;
        }
    }
    Ok(fs::write(out.join("small_rows.rs"), source + "]")?)
}

/// Rows shaped like a small story model's. Exponential logits give probabilities that follow a
/// power law, whose slope varies by row. In one row of three, a token stands well above the rest.
fn synthetic(tokens: usize) -> Vec<Vec<f32>> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(tokens as u64);
    let mut uniform = || (f64::from(generator.next_u32()) + 0.5) / 2f64.powi(32);
    let row = |index: usize| {
        // With these, about as many tokens pass llama2.c's cutoff as in the stories: 30 and 90.
        let slope = 1.5 + 1.4 * uniform();
        let floor = |token| if token < RARE_TOKENS { -14.0 } else { -3.0 };
        let mut row: Vec<_> =
            (0..tokens).map(|token| (floor(token) - slope * uniform().ln()) as f32).collect();
        if index.is_multiple_of(3) {
            let best = row.iter_mut().max_by(|a, b| a.total_cmp(b)).expect("a row has tokens");
            *best += (8.0 * uniform()) as f32;
        }
        row
    };
    (0..SYNTHETIC_ROWS).map(row).collect()
}
