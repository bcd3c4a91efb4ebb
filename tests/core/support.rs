//! What several topics need.

use picosampler::declared::{Declaration, Role, STAGES};
use picosampler::{Candidates, Chain, Logits, Request, Sampler};

use crate::rows::{RowPlan, Shape};

/// The example of the specification.
pub const QUARTET: [f64; 4] = [0.4, 0.3, 0.2, 0.1];

pub fn logits_of<const N: usize>(probabilities: [f64; N]) -> [f32; N] {
    probabilities.map(|p| p.ln() as f32)
}

pub fn sampler(chain: Chain) -> Sampler {
    Sampler::new(chain, 7).unwrap()
}

/// A row on which a draw seldom gives the same token twice.
pub fn wide_row() -> Vec<f32> {
    RowPlan::plain(Shape::Uniform, 300).logits()
}

/// Samples and accepts `len` tokens.
pub fn text(sampler: &mut Sampler, len: usize) -> Vec<u32> {
    let row = wide_row();
    let step = |_| {
        let token = sampler.sample(&row).unwrap();
        sampler.accept(token).unwrap();
        token
    };
    (0..len).map(step).collect()
}

pub fn tokens_of(candidates: &mut Candidates<'_>) -> Vec<u32> {
    let mut tokens = Vec::new();
    candidates.for_each(|candidate| tokens.push(candidate.token));
    tokens
}

pub fn survivors(sampler: &mut Sampler, request: Request<'_, impl Logits>) -> Vec<u32> {
    sampler.sample_and(request, |_, candidates| tokens_of(candidates)).unwrap()
}

#[track_caller]
pub fn assert_near(got: f32, expected: f64) {
    assert!((f64::from(got) - expected).abs() < 3e-5, "{got} is not {expected}");
}

/// A chain for each stage that needs nothing but the logits.
pub fn each_stage() -> impl Iterator<Item = Chain> {
    each_row().filter(|chain| !needs_more(chain))
}

/// Whether the chain's first stage needs the examples of its lists, or a second row.
pub fn needs_more(chain: &Chain) -> bool {
    let row = STAGES.iter().find(|row| row.name() == first_name(chain)).unwrap();
    row.name() == "guidance" || row.lists.iter().any(|list| !list.example_words.is_empty())
}

/// A chain for each stage, ending in `dist`, and for each selector, but for the custom ones. Those
/// that came after the first release follow by their codes, with the examples of their rows.
pub fn each_row() -> impl Iterator<Item = Chain> {
    let is_released =
        |row: &Declaration| FIRST_RELEASE.iter().any(|it| first_name(it) == row.name());
    let mut later: Vec<_> =
        STAGES.iter().filter(|row| !row.is_custom() && !is_released(row)).collect();
    later.sort_by_key(|row| row.code);
    FIRST_RELEASE.into_iter().chain(later.into_iter().map(|row| {
        let chain = Chain::new().example(row);
        if row.role == Role::Selector { chain } else { chain.dist() }
    }))
}

/// The values for which `frozen.txt` has the tokens.
const FIRST_RELEASE: [Chain; 24] = {
    const C: Chain = Chain::new();
    [
        C.mask().dist(),
        C.logit_bias().dist(),
        C.softcap(30.0).dist(),
        C.penalties(64, 1.1, 0.1, 0.1).dist(),
        C.dry(0.8, 1.75, 2, 64).dist(),
        C.no_repeat_ngram(3).dist(),
        C.temperature(0.8).dist(),
        C.dynamic_temperature(0.8, 0.5, 1.0).dist(),
        C.top_n_sigma(1.0).dist(),
        C.top_k(40).dist(),
        C.tail_free(0.95).dist(),
        C.typical(0.9).dist(),
        C.top_p(0.95).dist(),
        C.min_p(0.05).dist(),
        C.top_a(0.2).dist(),
        C.epsilon(3e-4).dist(),
        C.eta(3e-4).dist(),
        C.xtc(1.0, 0.1).dist(),
        C.greedy(),
        C.dist(),
        C.gumbel(),
        C.mirostat(5.0, 0.1, 100),
        C.mirostat_v2(5.0, 0.1),
        C.adaptive_p(0.3, 0.9),
    ]
};

pub fn first_name(chain: &Chain) -> &'static str {
    chain.stages().next().unwrap().name()
}
