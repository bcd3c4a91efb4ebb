//! One step.

use picosampler::declared::HAS_LATER_STAGES;
use picosampler::{Candidate, Chain, Draft, Error, Request, SecondRow, TokenTexts};

use crate::callbacks::{self, Host, host_stages};
use crate::memory::{List, Maybe, Sequences};
use crate::{Sampler, chain, failure};

/// A number that may be left out, as large as a [`List`].
#[derive(Clone, Copy)]
#[repr(C)]
struct Optional {
    given: f64,
    value: f64,
}

impl Optional {
    fn get(self) -> Option<f64> {
        (self.given != 0.0).then_some(self.value)
    }
}

/// A call, as `js/request.ts` writes it.
#[repr(C)]
pub struct Call {
    logits: List<f32>,
    temperature: Optional,
    top_k: Optional,
    top_p: Optional,
    min_p: Optional,
    u: Optional,
    mask: Optional,
    random: Optional,
    observe: Optional,
    changes: List<chain::Record>,
    ban: List<u32>,
    bias: List<(u32, f32)>,
    allow: List<u32>,
    breakers: Sequences,
    draft: Maybe<Proposal>,
    texts: Maybe<Texts>,
    second_row: List<f32>,
}

/// The tokens' bytes, as `js/texts.ts` writes them.
#[repr(C)]
struct Texts {
    /// Where each token's bytes start, and then where the last one's end.
    starts: List<usize>,
    bytes: List<u8>,
}

impl TokenTexts for Texts {
    fn text(&self, token: u32) -> &[u8] {
        let (starts, bytes) = (self.starts.items(), self.bytes.items());
        let place = starts.get(token as usize..).and_then(<[usize]>::first_chunk);
        place.and_then(|&[start, end]| bytes.get(start..end)).unwrap_or_default()
    }
}

/// A draft, as `js/draft.ts` writes it. It has at most one of the lists.
#[repr(C)]
struct Proposal {
    token: f64,
    candidates: List<Candidate>,
    probabilities: List<f32>,
}

impl Proposal {
    fn draft<'a>(&self) -> Draft<'a> {
        let token = self.token as u32;
        if self.candidates.is_given() {
            Draft::with_candidates(token, self.candidates.items())
        } else if self.probabilities.is_given() {
            Draft::with_probabilities(token, self.probabilities.items())
        } else {
            Draft::certain(token)
        }
    }
}

/// Returns the token, or reports an error.
#[unsafe(no_mangle)]
pub extern "C" fn sample(sampler: &mut Sampler, call: &mut Call) -> u32 {
    let result = run(sampler, call);
    failure::report(result.map(drop));
    result.unwrap_or(0)
}

fn run(sampler: &mut Sampler, call: &mut Call) -> Result<u32, Error> {
    let stages = host_stages(Chain::MAX_STAGES);
    let second_row = SecondRow::new(call.second_row.items());
    let (changes, mut random, mut observer) =
        (chain::build(call.changes.items()), callbacks::random, Host);
    let draft = call.draft.get().map(Proposal::draft);

    let mut request = Request::new(call.logits.items()).stages(stages).selector(&Host);
    request = request.ban(call.ban.items()).bias(call.bias.items()).breakers(call.breakers.take());
    if let Some(draft) = &draft {
        request = request.draft(draft);
    }
    if HAS_LATER_STAGES && let Some(texts) = call.texts.get() {
        request = request.texts(texts);
    }
    if HAS_LATER_STAGES && call.second_row.is_given() {
        request = request.second_row(&second_row);
    }
    if call.allow.is_given() {
        request = request.allow(call.allow.items());
    }
    if call.changes.is_given() {
        request = request.with(&changes);
    }
    if let Some(t) = call.temperature.get() {
        request = request.temperature(t as f32);
    }
    if let Some(k) = call.top_k.get() {
        request = request.top_k(k as u32);
    }
    if let Some(p) = call.top_p.get() {
        request = request.top_p(p as f32);
    }
    if let Some(p) = call.min_p.get() {
        request = request.min_p(p as f32);
    }
    if let Some(u) = call.u.get() {
        request = request.draw(u);
    }
    if call.mask.get().is_some() {
        request = request.mask(&Host);
    }
    if call.random.get().is_some() {
        request = request.generator(&mut random);
    }
    if call.observe.get().is_some() {
        request = request.observer(&mut observer);
    }
    sampler.sample_and(request, |token, candidates| {
        callbacks::report(token, candidates);
        token
    })
}
