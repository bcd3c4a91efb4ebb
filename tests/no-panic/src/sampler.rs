//! Every stage, source, request option and lifecycle call of the sampler.

use core::convert::Infallible;
use core::hint::black_box;

use picosampler::{
    Bf16, Candidate, Candidates, Chain, CustomSelector, CustomStage, Draft, Error, F16, F32,
    Format, List, Logits, Observer, Request, Row, Sampler, Scaled, SecondRow, Stage, State, Stream,
    Verdict,
};

use crate::{any, keep};

/// Callbacks that may answer anything.
struct Anything;

impl CustomStage for Anything {
    fn name(&self) -> &'static str {
        any()
    }

    fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        question(candidates);
        black_box(Ok(Verdict::Pass))
    }

    fn adjust(&self, _: u32, _: f32) -> f32 {
        any()
    }

    fn next_adjusted(&self, _: u32) -> Option<u32> {
        any()
    }
}

impl CustomSelector for Anything {
    fn name(&self) -> &'static str {
        any()
    }

    fn select(
        &self,
        _: &mut Candidates<'_>,
        draw: &mut dyn FnMut() -> u64,
    ) -> Result<u32, &'static str> {
        black_box(Ok(draw() as u32))
    }
}

impl Observer for Anything {
    fn state(&mut self, state: State) {
        keep(state);
    }

    fn stage(&mut self, _: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        keep((stage.name(), stage.acts(), stage.is_selector()));
        question(survivors);
    }
}

impl rand_core::TryRng for Anything {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(any())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(any())
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        Ok(())
    }
}

fn question(candidates: &mut Candidates<'_>) {
    keep((candidates.vocabulary(), candidates.history(), candidates.new_tokens()));
    keep((
        candidates.count(),
        candidates.best(),
        candidates.get(any()),
        candidates.probability(any()),
    ));
    keep(candidates.top(any::<&mut [Candidate]>()));
    candidates.for_each(keep);
    keep((candidates.entropy(), candidates.normalized_entropy(), candidates.raw(Candidates::best)));
}

fn any_chain() -> Chain {
    let start = black_box(Chain::new());
    keep([Chain::llama_cpp(), Chain::transformers(any()), Chain::cactus()]);
    // Builders differ only in their stage, and this one may add any row of the table.
    keep(start.coded(any(), &any()).min_keep(any()).last_n(any()));
    keep((start == any(), start.stages().last()));
    black_box(start.with(&any()))
}

fn examine<T>(result: Result<T, Error>) {
    match result {
        Ok(value) => keep(value),
        Err(error) => {
            keep((error.kind().code(), error.stage(), error.position(), error.parameter()))
        }
    }
}

fn sample<const C: usize, const H: usize, const L: usize>(
    sampler: &mut Sampler<C, H, L>,
    logits: impl Logits,
) {
    let (changes, mask, mut next) = (any(), |_: u32| any::<bool>(), any::<u64>);
    let (mut generator, mut observer) = (Anything, Anything);
    let request =
        Request::new(logits).vocabulary(any()).ban(any()).bias(any()).allow(any()).mask(&mask);
    let request =
        request.breakers(any()).stages(&[&Anything]).selector(&Anything).observer(&mut observer);
    let (second_row, texts) = (SecondRow::new(any::<&[f32]>()), any::<&[&[u8]]>());
    let request = request.ban_lists(any()).masks(any()).texts(&texts).second_row(&second_row);
    let request = request.with(&changes).temperature(any()).top_k(any()).top_p(any()).min_p(any());
    let request = black_box(request.generator(&mut next)).rand_core_0_10(&mut generator);
    let probability = |_| any::<f32>();
    keep([Draft::certain(any()), Draft::with_function(any(), &probability)]);
    keep([Draft::with_probabilities(any(), any()), Draft::with_candidates(any(), any())]);
    let draft = black_box(Draft::certain(any()));
    let request = black_box(request).draft(&draft).draw(any::<f64>()).without_simd();
    examine(sampler.sample_and(black_box(request), |_, candidates| question(candidates)));
}

fn sample_format<F: Format>(sampler: &mut Sampler, format: F) {
    crate::pushed::exercise(sampler, format);
    sample(sampler, Row::new(any(), format));
    sample(
        sampler,
        Stream::new(any(), format, any(), |first, tile: &mut [F::Raw]| keep((first, tile))),
    );
}

fn live<const C: usize, const H: usize, const L: usize>(sampler: &mut Sampler<C, H, L>) {
    let sampler = black_box(sampler);
    examine(sampler.sample(any::<&[f32]>()));
    examine(sampler.accept(any()));
    examine(sampler.accept_all(any()));
    examine(sampler.catch_up(any()));
    examine(sampler.configure(any_chain()));
    examine(sampler.configure_observed(any(), &mut Anything));
    examine(sampler.set_bias(any()));
    examine(sampler.set_nth_bias(any(), any()));
    examine(sampler.set_breakers(any()));
    examine(sampler.set_nth_breakers(any(), any()));
    let list = black_box(List::EndTokens);
    examine(sampler.set_tokens(list, any()));
    examine(sampler.set_sequences(list, any()));
    examine(sampler.set_sequence_bias(any()));
    examine(sampler.set_banned_phrases(any()));
    examine(sampler.set_list_words(list, any(), any()));
    examine(sampler.accept_with(any(), &[&Anything]));
    examine(sampler.catch_up_with(any(), &[&Anything]));
    sampler.reset_with(&[&Anything]);
    sampler.end_prompt();
    keep((sampler.new_tokens(), sampler.tokens_left(), sampler.end_reasoning()));
    examine(sampler.save(any()));
    examine(sampler.restore(any()));
    examine(sampler.check_preselected(any(), any()));
    examine(sampler.check_preselected_observed(any(), any(), &mut Anything));
    keep((
        sampler.history(),
        sampler.previous(any()),
        sampler.chain(),
        sampler.seed(),
        sampler.counters(),
    ));
    keep((sampler.clone(), sampler.for_row(any())));
    sampler.set_clock(black_box(Some(any::<u64>)));
    sampler.reseed(any());
    sampler.reset_counters();
    sampler.reset();
}

pub fn exercise() {
    if let Ok(mut smallest) = Sampler::<1, 0, 0>::new(any_chain(), any()) {
        live(&mut smallest);
    }
    let Ok(mut sampler) = Sampler::new(any_chain(), any()) else { return };
    let sampler = black_box(&mut sampler);
    live(sampler);
    sample_format(sampler, F32);
    sample_format(sampler, F16);
    sample_format(sampler, Bf16);
    sample_format(sampler, Scaled::<i8>::new(any()).zero_point(any()));
    sample_format(sampler, Scaled::<i16>::new(any()).zero_point(any()));
    sample_format(sampler, Scaled::<i32>::new(any()).zero_point(any()));
}
