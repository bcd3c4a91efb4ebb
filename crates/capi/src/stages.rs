// Made by crates/tables from the table in src/stage/mod.rs. Edit that.

//! A call for each stage, and a name for each list. Custom stages are lent Rust code, so they have none.

use crate::chain::{ChainCell, add};
use crate::fault::Status;

/// The tokens that end a text. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_END_TOKENS: u32 = 16;

/// The encoder's tokens, or the prompt of a model that has no encoder. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_ENCODER_INPUT: u32 = 17;

/// Sequences that must not be completed. For picosampler_set_sequences.
pub const PICOSAMPLER_LIST_BANNED_SEQUENCES: u32 = 19;

/// The tokens that the reply must not begin with. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_BEGIN_SUPPRESS: u32 = 21;

/// The token that follows a decoder's start token. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_FORCED_FIRST: u32 = 22;

/// Sequences of two: a position, and the token that is forced there. For picosampler_set_sequences.
pub const PICOSAMPLER_LIST_FORCED_PREFIX: u32 = 23;

/// The token that ends a text of the maximum length. Several are equally likely. For
/// picosampler_set_tokens.
pub const PICOSAMPLER_LIST_FORCED_LAST: u32 = 24;

/// The tokens of the tag that starts reasoning. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_REASONING_START: u32 = 25;

/// Sequences that end reasoning. The first is the one that is forced. For
/// picosampler_set_sequences.
pub const PICOSAMPLER_LIST_REASONING_ENDS: u32 = 26;

/// The tokens that are forced before the end tag. For picosampler_set_tokens.
pub const PICOSAMPLER_LIST_REASONING_MESSAGE: u32 = 27;

/// Applies the grammar and picosampler_set_mask. A chain without this stage applies them first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_mask(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.mask())
}

/// With c and u the log-softmax of the candidates and of picosampler_sample_guided's second row,
/// replaces x with u + `scale`·(c − u). A token that is NaN or −∞ in that row is removed. Off at 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_guidance(chain: *mut ChainCell, scale: f32) -> Status {
    add(chain, |chain| chain.guidance(scale))
}

/// Squeezes each logit x to `cap`·tanh(x / `cap`). Off at 0 and below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_softcap(chain: *mut ChainCell, cap: f32) -> Status {
    add(chain, |chain| chain.softcap(cap))
}

/// Adds the bias list. A token's entries add up. A chain without this stage adds them first.
/// Further stages of this kind have lists of their own. See picosampler_set_bias.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_logit_bias(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.logit_bias())
}

/// Adds an entry's value to its last token when the history ends with its other tokens. Entries add
/// up, but of two with the same tokens only the later counts. See picosampler_set_sequence_bias.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_sequence_bias(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.sequence_bias())
}

/// Rewards each token of the input, once: multiplies a positive logit by `r` and divides any other.
/// Off at 1. See PICOSAMPLER_LIST_ENCODER_INPUT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_encoder_repetition_penalty(chain: *mut ChainCell, r: f32) -> Status {
    add(chain, |chain| chain.encoder_repetition_penalty(r))
}

/// Penalises the tokens among the newest `last_n`: divides a positive logit by `repeat` and
/// multiplies any other, then subtracts `frequency` per occurrence and `presence` once. Off at
/// `last_n` 0, or at (1, 0, 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_penalties(chain: *mut ChainCell, last_n: u32, repeat: f32, frequency: f32, presence: f32) -> Status {
    add(chain, |chain| chain.penalties(last_n, repeat, frequency, presence))
}

/// Subtracts `multiplier`·`base`^(L − `allowed_length`) from a token that would extend a repeat of
/// L ≥ `allowed_length` tokens among the newest `last_n`. No repeat reaches back over a breaker,
/// and a one-token breaker is never penalised. Off at `multiplier` 0, `base` below 1 or `last_n` 0.
/// See picosampler_set_breakers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_dry(chain: *mut ChainCell, multiplier: f32, base: f32, allowed_length: u32, last_n: u32) -> Status {
    add(chain, |chain| chain.dry(multiplier, base, allowed_length, last_n))
}

/// Bans the tokens that would repeat `n` tokens in a row of the history, or of the window that
/// `last_n` sets. Off at 0. picosampler_chain_last_n may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_no_repeat_ngram(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.no_repeat_ngram(n))
}

/// Bans the tokens that would complete `n` tokens in a row of the input. Off at 0. See
/// PICOSAMPLER_LIST_ENCODER_INPUT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_encoder_no_repeat_ngram(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.encoder_no_repeat_ngram(n))
}

/// Bans a sequence's last token when the history ends with its other tokens. Another spelling of
/// the same text passes. See PICOSAMPLER_LIST_BANNED_SEQUENCES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_banned_sequences(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.banned_sequences())
}

/// Bans each token whose text would complete a phrase, however that is split into tokens. Bytes are
/// compared, so case matters. See picosampler_set_banned_phrases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_banned_phrases(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.banned_phrases())
}

/// Bans the end tokens while the text, prompt included, has fewer than `n` tokens, unless the masks
/// allow nothing else. Off at 0. See PICOSAMPLER_LIST_END_TOKENS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_min_length(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.min_length(n))
}

/// The same while there are fewer than `n` new tokens. Off at 0. See PICOSAMPLER_LIST_END_TOKENS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_min_new_tokens(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.min_new_tokens(n))
}

/// With n new tokens beyond `start`, adds |x|·(`factor`ⁿ − 1) to each end token's logit x. Off at
/// `factor` 1. See PICOSAMPLER_LIST_END_TOKENS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_length_ramp(chain: *mut ChainCell, start: u32, factor: f32) -> Status {
    add(chain, |chain| chain.length_ramp(start, factor))
}

/// Bans its tokens as the first new token, or as the first after those that are listed for
/// `forced_first` and `forced_prefix`. See PICOSAMPLER_LIST_BEGIN_SUPPRESS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_begin_suppress(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.begin_suppress())
}

/// Forces its token when the text has exactly one, which is a decoder's start token. See
/// PICOSAMPLER_LIST_FORCED_FIRST.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_forced_first(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.forced_first())
}

/// Forces each entry's token at its position, counted from 0 with the prompt. Whisper's language
/// and task are given so. See PICOSAMPLER_LIST_FORCED_PREFIX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_forced_prefix(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.forced_prefix())
}

/// Allows `n` tokens after a start tag. If no end tag has come by then, it forces the message and
/// the first end tag. Each start tag brings a new budget. Off at UINT32_MAX. See
/// PICOSAMPLER_LIST_REASONING_START. See PICOSAMPLER_LIST_REASONING_ENDS. See
/// PICOSAMPLER_LIST_REASONING_MESSAGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_reasoning_budget(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.reasoning_budget(n))
}

/// Forces its token as the `n`th of the text, prompt included. Off at 0. See
/// PICOSAMPLER_LIST_FORCED_LAST.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_max_length(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.max_length(n))
}

/// The same as the `n`th new token. Off at 0. See PICOSAMPLER_LIST_FORCED_LAST.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_max_new_tokens(chain: *mut ChainCell, n: u32) -> Status {
    add(chain, |chain| chain.max_new_tokens(n))
}

/// Keeps x ≥ max x − `n`·σ, where σ is the standard deviation of the candidates' logits. Off at 0
/// and below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_top_n_sigma(chain: *mut ChainCell, n: f32) -> Status {
    add(chain, |chain| chain.top_n_sigma(n))
}

/// Takes the best 100 and their own softmax q. Going from the best, it keeps each while the running
/// sum of −q·ln q is at most `h` of its total. Off at 0; at 1 it still cuts to 100.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_top_h(chain: *mut ChainCell, h: f32) -> Status {
    add(chain, |chain| chain.top_h(h))
}

/// Keeps exactly the best `k`; among equals, the lowest ids. Off at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_top_k(chain: *mut ChainCell, k: u32) -> Status {
    add(chain, |chain| chain.top_k(k))
}

/// Keeps the best i, where position i is the first at which the absolute second differences of the
/// sorted probabilities sum to more than `z` of their total. Off at 1. It reads the candidates a
/// page at a time, so put a cut before it. picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_tail_free(chain: *mut ChainCell, z: f32) -> Status {
    add(chain, |chain| chain.tail_free(z))
}

/// Keeps those whose surprise, −ln pᵢ, is nearest H, until their mass exceeds `p`. It can remove
/// the best token. Off at 1. picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_typical(chain: *mut ChainCell, p: f32) -> Status {
    add(chain, |chain| chain.typical(p))
}

/// Keeps the best, until their mass reaches `p`. The token that crosses `p` stays. Off at 1.
/// picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_top_p(chain: *mut ChainCell, p: f32) -> Status {
    add(chain, |chain| chain.top_p(p))
}

/// Keeps those at least `p` times as probable as the best. Off at 0. picosampler_chain_min_keep may
/// follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_min_p(chain: *mut ChainCell, p: f32) -> Status {
    add(chain, |chain| chain.min_p(p))
}

/// Keeps the probabilities of at least `a` times the square of the best. Off at 0 and below.
/// picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_top_a(chain: *mut ChainCell, a: f32) -> Status {
    add(chain, |chain| chain.top_a(a))
}

/// Keeps the probabilities of at least `epsilon`. Off at 0 and at 1. picosampler_chain_min_keep may
/// follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_epsilon(chain: *mut ChainCell, epsilon: f32) -> Status {
    add(chain, |chain| chain.epsilon(epsilon))
}

/// Keeps the probabilities of at least min(`epsilon`, √`epsilon`·exp(−H)). Off at 0 and at 1.
/// picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_eta(chain: *mut ChainCell, epsilon: f32) -> Status {
    add(chain, |chain| chain.eta(epsilon))
}

/// With two or more candidates it draws u. If u ≤ `probability`, it removes all those with pᵢ ≥
/// `threshold` but the least probable, unless fewer than `min_keep` would be left. Off at
/// `probability` 0 or `threshold` above 0.5. picosampler_chain_min_keep may follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_xtc(chain: *mut ChainCell, probability: f32, threshold: f32) -> Status {
    add(chain, |chain| chain.xtc(probability, threshold))
}

/// Divides the logits by `t`. Off at 1. At 0 only the best token is left, and nothing is drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_temperature(chain: *mut ChainCell, t: f32) -> Status {
    add(chain, |chain| chain.temperature(t))
}

/// The temperature lo + (hi − lo)·(H / ln N)^`exponent`, with lo = max(0, `t` − `delta`) and hi =
/// `t` + `delta`. With `delta` 0 or below it is the plain temperature `t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_dynamic_temperature(chain: *mut ChainCell, t: f32, delta: f32, exponent: f32) -> Status {
    add(chain, |chain| chain.dynamic_temperature(t, delta, exponent))
}

/// With m the best logit and d = m − x, replaces x with m − `factor`·d²·(3 − `curve` + (`curve` −
/// 1)·d) / 2. Off at `factor` 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_smoothing(chain: *mut ChainCell, factor: f32, curve: f32) -> Status {
    add(chain, |chain| chain.smoothing(factor, curve))
}

/// A selector. Draws u, and takes the first token, in ascending id order, whose running mass
/// exceeds u·total.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_dist(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.dist())
}

/// A selector. Takes the best candidate, with no draw; among equals, the lowest id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_greedy(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.greedy())
}

/// A selector. Takes the best of x plus Gumbel noise, which is hashed from one draw and the id. It
/// has the distribution of `dist` and takes a single pass, but a seed gives other tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_gumbel(chain: *mut ChainCell) -> Status {
    add(chain, |chain| chain.gumbel())
}

/// A selector. Mirostat 1 estimates Zipf's exponent s from the best `m`, keeps the best k = ((s −
/// 1)·2^μ / (1 − V^(1−s)))^(1/s) for a vocabulary of V, and draws. With no finite k it keeps all.
/// It moves μ as `mirostat_v2` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_mirostat(chain: *mut ChainCell, tau: f32, eta: f32, m: u32) -> Status {
    add(chain, |chain| chain.mirostat(tau, eta, m))
}

/// A selector. Mirostat 2 keeps the tokens whose surprise, −log₂ pᵢ, is at most μ, and draws. μ
/// starts at 2·`tau`, and moves by −`eta`·(surprise − `tau`) when the proposed token is accepted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_mirostat_v2(chain: *mut ChainCell, tau: f32, eta: f32) -> Status {
    add(chain, |chain| chain.mirostat_v2(tau, eta))
}

/// A selector. Replaces each logit with 5 − 10·d² / (1 + d), where d = |pᵢ − aim| / 0.3, and draws.
/// The aim is 2·`target` less the accepted tokens' average probability, which forgets by `decay`,
/// clamped to between 0 and 0.99. A negative `target` is a plain draw. Put a cut before it, or the
/// long tail swamps the draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_chain_adaptive_p(chain: *mut ChainCell, target: f32, decay: f32) -> Status {
    add(chain, |chain| chain.adaptive_p(target, decay))
}
