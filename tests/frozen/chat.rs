//! A chat server: presets, requests, log-probabilities, retries, batches, drafts and saved state.

use std::error::Error;

use picosampler::{Candidate, Chain, Counters, Draft, ErrorKind, Request, Sampler, Stage};
use rand_core::SeedableRng;
use rand_xoshiro::SplitMix64;

fn model(text: &[u32]) -> Vec<f32> {
    let last = text.last().copied().unwrap_or(0);
    (0..40).map(|token| ((token * 7 + last * 3) % 13) as f32 / 4.0).collect()
}

fn reply(sampler: &mut Sampler, text: &mut Vec<u32>) -> Result<(), Box<dyn Error + Send + Sync>> {
    sampler.catch_up(text)?;
    for _ in 0..6 {
        let token = sampler.sample(&model(text))?;
        sampler.accept(token)?;
        text.push(token);
    }
    Ok(())
}

#[test]
fn presets_give_their_texts() {
    let presets = [Chain::llama_cpp(), Chain::transformers(true), Chain::cactus()];
    let texts = presets.map(|chain| {
        let mut text = vec![1];
        reply(&mut Sampler::new(chain, 42).unwrap(), &mut text).unwrap();
        text
    });
    assert_eq!(
        format!("{texts:?}"),
        "[[1, 16, 13, 37, 26, 35, 7], [1, 16, 13, 37, 26, 35, 7], [1, 16, 11, 36, 25, 30, 5]]"
    );
}

#[test]
fn a_retry_a_batch_and_a_saved_conversation() {
    let chain = Chain::llama_cpp().with(&Chain::new().top_k(20).penalties(32, 1.2, 0.1, 0.0));
    assert!(chain.stages().any(|stage| matches!(stage, Stage::TopK { k: 20, .. })));
    let mut sampler: Sampler = Sampler::new(chain, 7).unwrap();
    sampler.set_bias(&[(3, f32::NEG_INFINITY), (4, 0.5)]).unwrap();
    sampler.set_breakers(&[&[9]]).unwrap();
    let (mut first, mut retry, mut row, mut later) = (vec![5], vec![5], vec![5], vec![5]);
    reply(&mut sampler, &mut first).unwrap();
    reply(&mut sampler, &mut retry).unwrap();
    reply(&mut sampler.for_row(1), &mut row).unwrap();

    let mut saved = vec![0; sampler.saved_size()];
    let size: usize = sampler.save(&mut saved).unwrap();
    let mut restored = sampler.clone();
    restored.reset();
    assert_eq!(restored.restore(&saved), Ok(size));
    reply(&mut restored, &mut later).unwrap();
    assert_eq!(
        format!("{:?}", [first, retry, row, later]),
        "[[5, 4, 13, 33, 30, 0, 31], [5, 29, 32, 12, 2, 21, 13], [5, 18, 5, 14, 29, 19, 4], [5, 7, 21, 7, 17, 29, 19]]"
    );

    let Counters { samples, accepts, .. } = sampler.counters();
    assert_eq!((samples, accepts, sampler.seed()), (12, 14, 7));
    assert_eq!(sampler.previous(0), sampler.history().last().copied());
}

#[test]
fn requests_and_reports() {
    let mut sampler: Sampler<16, 64> = Sampler::new(Chain::llama_cpp(), 1).unwrap();
    let (logits, changes) = (model(&[2]), Chain::new().xtc(0.5, 0.2).min_keep(2));
    let request = || Request::new(&logits).vocabulary(32).ban(&[0]).bias(&[(1, 1.0)]).allow(&[!4]);
    let (mut generator, mut constant) = (SplitMix64::seed_from_u64(3), || 1 << 63);
    let (q, half) = ([0.5, 0.5], |token: u32| if token < 2 { 0.5 } else { 0.0 });
    let drafts =
        [Draft::certain(5), Draft::with_probabilities(1, &q), Draft::with_function(1, &half)];
    let tokens = [
        sampler.sample_with(request().temperature(0.5).top_k(9).top_p(0.9).min_p(0.1)),
        sampler.sample_with(request().with(&changes).breakers(&[&[1, 2]]).without_simd()),
        sampler.sample_with(request().mask(&|token: u32| token % 2 == 1).draw(0.25_f32)),
        sampler.sample_with(request().draw(0.75)),
        sampler.sample_with(request().generator(&mut constant)),
        sampler.sample_with(request().rand_core_0_10(&mut generator)),
        sampler.sample_with(request().draft(&drafts[0])),
        sampler.sample_with(request().draft(&drafts[1])),
        sampler.sample_with(request().draft(&drafts[2])),
    ];
    assert_eq!(format!("{:?}", tokens.map(Result::unwrap)), "[21, 23, 17, 23, 17, 7, 19, 10, 12]");

    let mut top = [Candidate::default(); 2];
    let report = sampler.sample_and(request().top_k(2), |token, candidates| {
        assert!(candidates.get(token).is_some() && candidates.probability(token) > 0.0);
        assert!(candidates.entropy() < candidates.normalized_entropy());
        (candidates.top(&mut top).len(), candidates.raw(|raw| raw.count()))
    });
    assert_eq!(report, Ok((2, 32)));
    let Candidate { token, log_probability, .. } = top[0];
    assert!((log_probability.exp() - top[0].probability()).abs() < 1e-6);
    assert_eq!(Draft::with_candidates(token, &top).token(), token);
}

#[test]
fn errors() {
    let error = <Sampler>::new(Chain::new().top_k(1).top_p(2.0).dist(), 0).unwrap_err();
    assert_eq!((error.kind(), error.kind().code()), (ErrorKind::InvalidConfig, "invalid_config"));
    assert_eq!(error.stage(), Some("top_p"));
    assert_eq!((error.position(), error.parameter()), (Some(1), Some("p")));
    let mut sampler: Sampler = Sampler::new(Chain::new().greedy(), 0).unwrap();
    let kinds = [
        sampler.check_preselected(9, 4).unwrap_err().kind(),
        sampler.sample(&[f32::NAN]).unwrap_err().kind(),
        sampler.restore(b"?").unwrap_err().kind(),
    ];
    assert_eq!(kinds.map(ErrorKind::code), ["invalid_request", "no_candidates", "invalid_state"]);
}
