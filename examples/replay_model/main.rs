//! Replays the logits that `record.py` took from real models, through a sampler made from each
//! model's own settings. It fails unless every token, and the place where the text ends, is
//! transformers'. `cargo xtask models` runs both.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use picosampler::config::Config;
use picosampler::{Chain, CustomStage, List, Request, Sampler, Stage};
use serde_json::{Value, from_str, from_value};
use whisper_rules::{Layout, Timestamps};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HISTORY: usize = 512;

fn main() -> Result<()> {
    if env::args_os().len() < 2 {
        return Err("name the cases that record.py wrote".into());
    }
    for path in env::args_os().skip(1) {
        let path = Path::new(&path);
        let name = path.file_stem().unwrap_or_default().display();
        println!("{name}: {}", replay(path).map_err(|error| format!("{name}: {error}"))?);
    }
    Ok(())
}

fn replay(path: &Path) -> Result<String> {
    let case: Value = from_str(&fs::read_to_string(path)?)?;
    let tokens = |key: &str| from_value::<Vec<u32>>(case[key].clone());
    let layers: Vec<String> = from_value(case["layers"].clone())?;
    let mut config = Config::new();
    layers.iter().try_for_each(|layer| config.load_base(layer, None))?;
    let rows = files::npy::read_rows(&path.with_extension("npy"))?;
    config.check(HISTORY, rows.first().map_or(0, Vec::len))?;
    config.warnings_for(HISTORY).iter().for_each(|warning| eprintln!("warning: {warning}"));

    let timestamps = timestamps(&layers)?;
    let stages = Vec::from_iter(timestamps.iter().map(|rules| rules as &dyn CustomStage));
    let chain = if stages.is_empty() { config.chain() } else { with_rules(config.chain())? };
    let mut sampler: Sampler<64, HISTORY, 1024> = Sampler::new(chain, 0)?;
    config.set_lists(&mut sampler)?;
    sampler.set_tokens(List::EncoderInput, &tokens("encoder_input")?)?;
    sampler.accept_with(&tokens("prompt")?, &stages)?;
    sampler.end_prompt();

    let (expected, mut overruled) = (tokens("tokens")?, 0);
    for (step, (logits, &theirs)) in rows.iter().zip(&expected).enumerate() {
        let ours = sampler.sample_with(Request::new(logits).stages(&stages))?;
        sampler.accept_with(&[ours], &stages)?;
        let is_end = config.end_tokens().contains(&ours) || sampler.tokens_left() == Some(0);
        if ours != theirs || is_end != (step + 1 == expected.len()) {
            return Err(format!("step {step} gave {ours} (end: {is_end}), not {theirs}").into());
        }
        overruled += usize::from(logits.iter().any(|&logit| logit > logits[ours as usize]));
    }
    let (count, text) = (expected.len(), &case["text"]);
    Ok(format!("all {count} tokens match, of which {overruled} are not the best logit\n  {text}"))
}

/// Whisper's rules, if the last layer asks for them.
fn timestamps(layers: &[String]) -> Result<Option<Timestamps>> {
    let layers =
        layers.iter().map(|layer| from_str(layer)).collect::<serde_json::Result<Vec<Value>>>()?;
    let [model, .., call] = &layers[..] else { return Ok(None) };
    if call["return_timestamps"] != true {
        return Ok(None);
    }
    let number = |key: &str| from_value::<u32>(model[key].clone());
    Ok(Some(Timestamps::new(Layout {
        end: number("eos_token_id")?,
        no_timestamps: number("no_timestamps_token_id")?,
        max_initial: number("max_initial_timestamp_index")?,
    })))
}

/// They run last before the selector.
fn with_rules(chain: Chain) -> Result<Chain> {
    let mut stages = Vec::from_iter(chain.stages().copied());
    let rules: Vec<Stage> = Chain::new().custom(0).stages().copied().collect();
    stages.splice(stages.len() - 1..stages.len() - 1, rules);
    Ok(from_value(serde_json::to_value(stages)?)?)
}
