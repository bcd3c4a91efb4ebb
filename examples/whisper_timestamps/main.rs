//! Runs Whisper's rules for timestamps over a stand-in for the model, which would rather write
//! text without end.

use picosampler::{Chain, CustomStage, List, Request, Sampler};
use whisper_rules::{Layout, Timestamps};

const WHISPER_TINY: Layout = Layout { end: 50_257, no_timestamps: 50_363, max_initial: 50 };
const VOCABULARY: usize = 51_865;
/// Start of transcript, English, transcribe.
const PROMPT: [u32; 3] = [50_258, 50_259, 50_359];

/// Every fifth step the times together outweigh the best word, though each is far less likely.
fn model(step: usize) -> Vec<f32> {
    let mut logits = vec![0.0; VOCABULARY];
    logits[1000 + step] = if step % 5 == 4 { 6.0 } else { 12.0 };
    logits[WHISPER_TINY.no_timestamps as usize + 1 + 20 * step] = 1.0;
    logits
}

fn main() -> Result<(), picosampler::Error> {
    let timestamps = Timestamps::new(WHISPER_TINY);
    let stages: [&dyn CustomStage; 1] = [&timestamps];
    let mut sampler: Sampler = Sampler::new(Chain::new().custom(0).max_new_tokens(12).greedy(), 0)?;
    sampler.set_tokens(List::ForcedLast, &[WHISPER_TINY.end])?;
    sampler.accept_with(&PROMPT, &stages)?;
    sampler.end_prompt();
    for step in 0.. {
        let token = sampler.sample_with(Request::new(&model(step)).stages(&stages))?;
        sampler.accept_with(&[token], &stages)?;
        match token.checked_sub(WHISPER_TINY.no_timestamps + 1) {
            _ if token == WHISPER_TINY.end => break,
            Some(time) => print!("<|{:.2}|> ", f64::from(time) * 0.02),
            None => print!("word{token} "),
        }
    }
    println!();
    Ok(())
}
