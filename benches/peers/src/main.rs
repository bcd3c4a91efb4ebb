//! Prints a Rust peer's microseconds per token for one chain on one logits file.

mod candle;
mod llm_samplers;

use std::{env, path::Path};

use anyhow::{Result, bail};
use harness::{Recording, micros_per_token};

use crate::{candle::Candle, llm_samplers::LlmSamplers};

const SEED: u64 = 1;
const TOP_K: usize = 40;
const PENALTY: f32 = 1.1;
const PENALTY_WINDOW: usize = 64;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [peer, chain, file] = args.as_slice() else {
        bail!("usage: peers candle|llm-samplers CHAIN FILE.npy")
    };
    let file = Recording::load(Path::new(file))?;
    let micros = match peer.as_str() {
        "candle" => micros_per_token(&mut Candle::new(chain)?, chain, &file),
        "llm-samplers" => micros_per_token(&mut LlmSamplers::new(chain)?, chain, &file),
        _ => bail!("there is no peer `{peer}`"),
    }?;
    println!("{micros:.3}");
    Ok(())
}
