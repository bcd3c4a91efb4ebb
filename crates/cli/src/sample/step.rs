//! One step of sampling, and what was seen on the way.

use std::error::Error;
use std::f32::consts::LN_2;
use std::slice;

use picosampler::config::Config;
use picosampler::{Candidate, Candidates, List, Observer, Request, Sampler, SecondRow, Stage};

use super::texts::Texts;
use crate::settings::reads_input;

pub const HISTORY: usize = 8192;

/// The candidates at the start, or after a stage.
pub struct Survivors {
    pub count: usize,
    pub entropy_bits: f32,
}

pub struct Choice {
    pub token: u32,
    /// Its probability in the model's own distribution.
    pub before: f32,
    /// Its probability among those that the selector chose from.
    pub after: f32,
}

pub struct Step {
    pub vocabulary: usize,
    /// One more than the chain has stages.
    pub survivors: Vec<Survivors>,
    /// The best few, then the token if it is not among them.
    pub choices: Vec<Choice>,
    pub token: u32,
}

pub struct Input<'a> {
    pub logits: &'a [f32],
    /// For guidance.
    pub negative: Option<&'a [f32]>,
    /// Also the input of the encoder's stages.
    pub prompt: &'a [u32],
    pub written: &'a [u32],
    pub texts: Texts<'a>,
}

impl Input<'_> {
    /// Without a vocabulary, DRY's breakers are those tokens of the history that are known to be.
    fn breakers(&self, settings: &Config) -> Vec<&[u32]> {
        let Texts::Few(gpt2) = self.texts else { return Vec::new() };
        // DRY neither reads nor changes a token that is not in the history.
        let breaks = |text: &str| settings.breakers().iter().any(|breaker| text.contains(breaker));
        let history = self.prompt.iter().chain(self.written);
        let breakers = history.filter(|&&token| gpt2.text(token).is_some_and(breaks));
        let mut breakers: Vec<_> = breakers.map(slice::from_ref).collect();
        breakers.sort_unstable();
        breakers.dedup();
        breakers
    }
}

impl Step {
    pub fn take(
        settings: &Config,
        seed: u64,
        input: &Input<'_>,
        top: usize,
    ) -> Result<Self, Box<dyn Error>> {
        let mut sampler = Sampler::<1024, HISTORY, { 1 << 16 }>::new(settings.chain(), seed)?;
        if settings.chain().stages().any(reads_input) {
            sampler.set_tokens(List::EncoderInput, input.prompt)?;
        }
        let mut bias = Vec::new();
        if let Texts::All(vocabulary) = input.texts {
            settings.set_text_lists(&mut sampler, vocabulary)?;
        } else {
            settings.set_lists_but_bias(&mut sampler)?;
            // A list that is lent may be of any length, but a long one must be sorted.
            bias = settings.bias();
            bias.sort_by_key(|&(token, _)| token);
        }
        sampler.accept_all(input.prompt)?;
        sampler.end_prompt();
        sampler.accept_all(input.written)?;

        let bans = if settings.ignore_eos() { input.texts.end_tokens() } else { Vec::new() };
        let (breakers, negative) = (input.breakers(settings), input.negative.map(SecondRow::new));
        let mut trace = Trace(Vec::new());
        let request = Request::new(input.logits).bias(&bias).ban(&bans).breakers(&breakers);
        let mut request = request.texts(&input.texts).observer(&mut trace);
        if let Some(row) = &negative {
            request = request.second_row(row);
        }
        let (token, choices) = sampler.sample_and(request, |token, candidates| {
            let mut best = candidates.top(&mut vec![Candidate::default(); top]).to_vec();
            if best.iter().all(|candidate| candidate.token != token) {
                best.extend(candidates.get(token));
            }
            let choice = |candidate: Candidate| Choice {
                token: candidate.token,
                before: candidates.raw(|model| model.probability(candidate.token)),
                after: candidate.probability(),
            };
            (token, best.into_iter().map(choice).collect())
        })?;
        Ok(Self { vocabulary: input.logits.len(), survivors: trace.0, choices, token })
    }
}

struct Trace(Vec<Survivors>);

impl Trace {
    fn note(&mut self, candidates: &mut Candidates<'_>) {
        // `abs` turns -0 into 0.
        let entropy_bits = candidates.entropy().abs() / LN_2;
        self.0.push(Survivors { count: candidates.count(), entropy_bits });
    }
}

impl Observer for Trace {
    fn prepared(&mut self, candidates: &mut Candidates<'_>) {
        candidates.raw(|model| self.note(model));
    }

    fn stage(&mut self, _position: usize, _stage: &Stage, survivors: &mut Candidates<'_>) {
        self.note(survivors);
    }
}
