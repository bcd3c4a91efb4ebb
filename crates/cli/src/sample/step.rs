//! One step of sampling, and what was seen on the way.

use std::f32::consts::LN_2;

use picosampler::config::Config;
use picosampler::{Candidate, Candidates, Error, List, Observer, Request, Sampler, Stage};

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
    /// The prompt, and so the input of the encoder's stages too.
    pub history: &'a [u32],
    pub bias: &'a [(u32, f32)],
    pub ends: &'a [u32],
    pub bans: &'a [u32],
    pub breakers: &'a [&'a [u32]],
}

impl Step {
    pub fn take(
        settings: &Config,
        seed: u64,
        input: &Input<'_>,
        top: usize,
    ) -> Result<Self, Error> {
        let mut sampler = Sampler::<1024, HISTORY, { 1 << 16 }>::new(settings.chain(), seed)?;
        settings.set_lists_but_bias(&mut sampler)?;
        sampler.set_tokens(List::EndTokens, input.ends)?;
        sampler.set_tokens(List::EncoderInput, input.history)?;
        sampler.accept_all(input.history)?;
        sampler.end_prompt();
        let mut trace = Trace(Vec::new());
        let request = Request::new(input.logits).bias(input.bias).ban(input.bans);
        let request = request.breakers(input.breakers).observer(&mut trace);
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
