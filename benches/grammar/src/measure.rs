//! The timing method: each step's median over fresh matchers, whose caches start empty.

use std::fmt;

use harness::Row;
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Sampler};

use crate::engines::{Engine, Stepper};
use testkit::grammar::cases::{self, Case, Result};

/// Words of a matcher's storage: the least that is advised for JSON, and a roomy cache.
pub const SMALL: usize = 1280;
pub const ROOMY: usize = 16_384;
const RUNS: usize = 7;
const MASK_WORDS: usize = 50_257_usize.div_ceil(32);

/// Microseconds over a case's steps.
pub struct Timing {
    pub mean: f64,
    worst: f64,
    /// How many masks are not the expected ones. llama.cpp lets some malformed UTF-8 through.
    differing: usize,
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

/// The longest token at each point.
pub fn spell(mut text: &[u8], vocabulary: Vocabulary<'_>) -> Result<Vec<u32>> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let lengths = (1..=text.len().min(32)).rev();
        let longest =
            lengths.filter_map(|length| Some((vocabulary.find(&text[..length])?, length))).next();
        let (token, length) = longest.ok_or("the vocabulary lacks a byte")?;
        tokens.push(token);
        text = &text[length..];
    }
    Ok(tokens)
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A case, ready for picosampler.
pub struct Subject<'a> {
    pub case: &'a Case,
    pub grammar: Grammar<'a>,
    pub vocabulary: Vocabulary<'a>,
}

impl Subject<'_> {
    fn matcher(&self, words: usize) -> Result<Matcher<'_, Vec<u16>>> {
        Ok(Matcher::new(self.grammar, self.vocabulary, vec![0; words])?)
    }

    /// Fails unless every mask is the expected one.
    pub fn masks(&self, words: usize) -> Result<Timing> {
        let timing = masks(self.case, || self.matcher(words))?;
        if timing.differing > 0 {
            return Err(format!("picosampler gives wrong masks for {}", self.case.name).into());
        }
        Ok(timing)
    }

    pub fn steps(&self, rows: &[Row], words: usize, mask_words: usize) -> Result<Timing> {
        steps(self.case, rows, || {
            let sampler = Sampler::new(Chain::llama_cpp(), 42)?;
            let sampler = Constrained::new(sampler, self.matcher(words)?);
            Ok(sampler.with_mask_buffer(vec![0; mask_words]))
        })
    }
}
