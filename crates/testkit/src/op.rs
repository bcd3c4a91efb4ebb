//! The stages of random chains.

use picosampler::Chain;
use proptest::prelude::*;
use proptest::sample::select;

use crate::case::HISTORY;

/// A stage with its builder's arguments, then its `min_keep` or `last_n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Mask,
    Bias,
    Softcap(f32),
    Penalties(u32, f32, f32, f32),
    Dry(f32, f32, u32, u32),
    Ngram(u32, u32),
    Temperature(f32),
    Dynamic(f32, f32, f32),
    Sigma(f32),
    TopH(f32),
    TopK(u32),
    TailFree(f32, u32),
    Typical(f32, u32),
    TopP(f32, u32),
    MinP(f32, u32),
    TopA(f32, u32),
    Epsilon(f32, u32),
    Eta(f32, u32),
    Xtc(f32, f32, u32),
    Smoothing(f32, f32),
    Guidance(f32),
    SequenceBias,
    BannedSequences,
    Phrases,
    InputReward(f32),
    InputNgram(u32),
    MinLength(u32),
    MinNew(u32),
    Ramp(u32, f32),
    BeginSuppress,
    ForcedFirst,
    ForcedPrefix,
    Reasoning(u32),
    MaxLength(u32),
    MaxNew(u32),
    Greedy,
    Dist,
    Gumbel,
    Mirostat(f32, f32, u32),
    Mirostat2(f32, f32),
    Adaptive(f32, f32),
}

pub(crate) fn append(chain: Chain, op: &Op) -> Chain {
    match *op {
        Op::Mask => chain.mask(),
        Op::Bias => chain.logit_bias(),
        Op::Softcap(cap) => chain.softcap(cap),
        Op::Penalties(n, repeat, each, once) => chain.penalties(n, repeat, each, once),
        Op::Dry(multiplier, base, allowed, n) => chain.dry(multiplier, base, allowed, n),
        Op::Ngram(n, window) => chain.no_repeat_ngram(n).last_n(window),
        Op::Temperature(t) => chain.temperature(t),
        Op::Dynamic(t, delta, exponent) => chain.dynamic_temperature(t, delta, exponent),
        Op::Sigma(n) => chain.top_n_sigma(n),
        Op::TopH(h) => chain.top_h(h),
        Op::TopK(k) => chain.top_k(k),
        Op::TailFree(z, keep) => chain.tail_free(z).min_keep(keep),
        Op::Typical(p, keep) => chain.typical(p).min_keep(keep),
        Op::TopP(p, keep) => chain.top_p(p).min_keep(keep),
        Op::MinP(p, keep) => chain.min_p(p).min_keep(keep),
        Op::TopA(a, keep) => chain.top_a(a).min_keep(keep),
        Op::Epsilon(epsilon, keep) => chain.epsilon(epsilon).min_keep(keep),
        Op::Eta(epsilon, keep) => chain.eta(epsilon).min_keep(keep),
        Op::Xtc(chance, threshold, keep) => chain.xtc(chance, threshold).min_keep(keep),
        Op::Smoothing(factor, curve) => chain.smoothing(factor, curve),
        Op::Guidance(scale) => chain.guidance(scale),
        Op::SequenceBias => chain.sequence_bias(),
        Op::BannedSequences => chain.banned_sequences(),
        Op::Phrases => chain.banned_phrases(),
        Op::InputReward(r) => chain.encoder_repetition_penalty(r),
        Op::InputNgram(n) => chain.encoder_no_repeat_ngram(n),
        Op::MinLength(n) => chain.min_length(n),
        Op::MinNew(n) => chain.min_new_tokens(n),
        Op::Ramp(start, factor) => chain.length_ramp(start, factor),
        Op::BeginSuppress => chain.begin_suppress(),
        Op::ForcedFirst => chain.forced_first(),
        Op::ForcedPrefix => chain.forced_prefix(),
        Op::Reasoning(n) => chain.reasoning_budget(n),
        Op::MaxLength(n) => chain.max_length(n),
        Op::MaxNew(n) => chain.max_new_tokens(n),
        Op::Greedy => chain.greedy(),
        Op::Dist => chain.dist(),
        Op::Gumbel => chain.gumbel(),
        Op::Mirostat(tau, eta, m) => chain.mirostat(tau, eta, m),
        Op::Mirostat2(tau, eta) => chain.mirostat_v2(tau, eta),
        Op::Adaptive(target, decay) => chain.adaptive_p(target, decay),
    }
}

pub(crate) fn among<T: Copy + std::fmt::Debug>(values: &'static [T]) -> BoxedStrategy<T> {
    select(values).boxed()
}

pub(crate) fn stages() -> impl Strategy<Value = Op> {
    let keep = || among(&[0, 0, 0, 0, 1, 2, 5, 9, 70, 1500]);
    let window = || among(&[0, 1, 5, 16, HISTORY as u32, Chain::WHOLE_HISTORY]);
    let mass = || prop_oneof![among(&[0.0, 0.5, 0.9, 0.95, 0.999, 1.0]), 0.0..1.0f32];
    let small = || among(&[0.0, 1e-30, 1e-6, 3e-4, 0.002, 0.02, 0.05, 0.2, 0.6, 1.0]);
    let amount = || among(&[0.0, 0.0, 0.1, 1.0, -0.7, 30.0]);
    let ordinary = || among(&[0.1, 0.5, 0.7, 0.8, 1.0, 1.3, 2.0, 10.0]);
    let extreme = among(&[0.0, 1e-44, 1e-30, 1e-6, 1e6, 1e30, f32::MAX]);
    let filters: &[fn(f32, u32) -> Op] = &[Op::MinP, Op::TopA, Op::Epsilon, Op::Eta];
    let prefixes: &[fn(f32, u32) -> Op] = &[Op::TailFree, Op::Typical, Op::TopP];
    prop_oneof![
        3 => among(&[Op::Mask, Op::Bias, Op::Bias]),
        1 => among(&[0.0, 0.5, 5.0, 30.0, 1e30]).prop_map(Op::Softcap),
        2 => (window(), among(&[1.0, 1.1, 2.0, 0.5, 1e20]), amount(), amount())
            .prop_map(|(n, repeat, each, once)| Op::Penalties(n, repeat, each, once)),
        2 => (among(&[0.8, 3.0, -1.0, 0.0]), among(&[1.75, 1.0, 1.1, 1e9, 0.5]), 0..4u32, window())
            .prop_map(|(multiplier, base, allowed, n)| Op::Dry(multiplier, base, allowed, n)),
        1 => (0..5u32, among(&[4, 11, Chain::WHOLE_HISTORY])).prop_map(|(n, w)| Op::Ngram(n, w)),
        3 => prop_oneof![3 => ordinary(), 1 => extreme].prop_map(Op::Temperature),
        1 => (ordinary(), among(&[0.0, 0.3, 1.0]), among(&[1.0, 0.5, 2.0, 0.0]))
            .prop_map(|(t, delta, exponent)| Op::Dynamic(t, delta, exponent)),
        1 => among(&[-1.0, 0.01, 0.5, 1.0, 2.0, 4.0]).prop_map(Op::Sigma),
        2 => mass().prop_map(Op::TopH),
        3 => among(&[0, 1, 2, 7, 8, 9, 40, 63, 64, 65, 300, 1024, 1025, 5000, u32::MAX])
            .prop_map(Op::TopK),
        7 => (select(prefixes.to_vec()), mass(), keep()).prop_map(|(op, p, keep)| op(p, keep)),
        7 => (select(filters.to_vec()), small(), keep()).prop_map(|(op, p, keep)| op(p, keep)),
        2 => (among(&[0.0, 0.5, 1.0, 1.0]), small(), keep())
            .prop_map(|(chance, threshold, keep)| Op::Xtc(chance, threshold, keep)),
        1 => (among(&[0.0, 0.05, 0.3, 2.0]), among(&[1.0, 1.5, 3.0]))
            .prop_map(|(factor, curve)| Op::Smoothing(factor, curve)),
        1 => among(&[1.0, 0.0, 0.5, 1.5, 4.0, -1.0]).prop_map(Op::Guidance),
        7 => listed_stages(),
    ]
}

fn listed_stages() -> impl Strategy<Value = Op> {
    use Op::*;
    let counted: &[fn(u32) -> Op] = &[InputNgram, MinNew, Reasoning, Reasoning, MaxNew];
    let plain: &[Op] =
        &[SequenceBias, BannedSequences, Phrases, BeginSuppress, ForcedFirst, ForcedPrefix];
    prop_oneof![
        6 => among(plain),
        5 => (select(counted.to_vec()), 0..6u32).prop_map(|(op, n)| op(n)),
        1 => (0..40u32).prop_map(MinLength),
        1 => (0..20u32).prop_map(MaxLength),
        1 => among(&[1.0, 0.5, 1.3, 1e20]).prop_map(InputReward),
        1 => (0..4u32, among(&[1.0, 0.5, 1.1, 3.0, 1e9])).prop_map(|(start, f)| Ramp(start, f)),
    ]
}

pub(crate) fn selectors() -> impl Strategy<Value = Op> {
    let target = || (among(&[0.0, 1.5, 3.0, 5.0, 9.0]), among(&[0.1, 1.0]));
    prop_oneof![
        5 => among(&[Op::Greedy, Op::Dist, Op::Dist, Op::Dist, Op::Gumbel]),
        1 => (target(), among(&[0, 1, 2, 10, 100])).prop_map(|((t, e), m)| Op::Mirostat(t, e, m)),
        1 => target().prop_map(|(tau, eta)| Op::Mirostat2(tau, eta)),
        1 => (among(&[-1.0, 0.0, 0.1, 0.5, 1.5]), among(&[0.0, 0.5, 0.9, 2.0]))
            .prop_map(|(target, decay)| Op::Adaptive(target, decay)),
    ]
}
