//! A builder for each stage and selector.

use super::Chain;
use crate::stage::{
    Stage, adaptive_p, bias, custom, dry, gumbel, mask, mirostat, no_repeat_ngram, penalties,
    select, softcap, tail_free, temperature, threshold, top, top_n_sigma, typical, xtc,
};

/// Stages that edit logits.
impl Chain {
    /// Applies the call's [bit mask](crate::Request::allow) and [lazy mask](crate::Request::mask)
    /// here. A chain without this stage applies them first.
    pub const fn mask(self) -> Self {
        self.then(Stage::Mask {}, mask::run)
    }

    /// Adds the [sampler's bias list](crate::Sampler::set_bias) and the
    /// [call's](crate::Request::bias) here. A chain without this stage adds them first. Further
    /// stages of this kind have [lists of their own](crate::Sampler::set_nth_bias).
    pub const fn logit_bias(self) -> Self {
        self.then(Stage::LogitBias {}, bias::run)
    }

    /// Squeezes each logit x to `cap`·tanh(x / `cap`). Off at 0 and below.
    pub const fn softcap(self, cap: f32) -> Self {
        self.then(Stage::Softcap { cap }, softcap::run)
    }

    /// Penalises the tokens among the newest `last_n`: divides a positive logit by `repeat` and
    /// multiplies any other, then subtracts `frequency` per occurrence and `presence` once. Off at
    /// `last_n` 0, or at (1, 0, 0).
    pub const fn penalties(self, last_n: u32, repeat: f32, frequency: f32, presence: f32) -> Self {
        self.then(Stage::Penalties { last_n, repeat, frequency, presence }, penalties::run)
    }

    /// Subtracts `multiplier`·`base`^(L − `allowed_length`) from a token that would extend a repeat
    /// of L ≥ `allowed_length` tokens among the newest `last_n`. No repeat reaches back over a
    /// [breaker](crate::Sampler::set_breakers). Off at `multiplier` 0, `base` below 1 or `last_n` 0.
    pub const fn dry(self, multiplier: f32, base: f32, allowed_length: u32, last_n: u32) -> Self {
        self.then(Stage::Dry { multiplier, base, allowed_length, last_n }, dry::run)
    }

    /// Bans the tokens that would repeat `n` tokens in a row of the history, or of the window that
    /// [`Self::last_n`] sets. Off at 0.
    pub const fn no_repeat_ngram(self, n: u32) -> Self {
        self.then(Stage::NoRepeatNgram { n, last_n: Self::WHOLE_HISTORY }, no_repeat_ngram::run)
    }

    /// Divides the logits by `t`. Off at 1. At 0 only the best token is left, and nothing is drawn.
    pub const fn temperature(self, t: f32) -> Self {
        self.then(Stage::Temperature { t }, temperature::run)
    }

    /// A temperature from `t` − `delta` (at least 0) to `t` + `delta`, by the candidates' normalised
    /// entropy to the power `exponent`. With `delta` 0 or below it is a plain temperature.
    pub const fn dynamic_temperature(self, t: f32, delta: f32, exponent: f32) -> Self {
        self.then(Stage::DynamicTemperature { t, delta, exponent }, temperature::run_dynamic)
    }

    /// Runs the [`CustomStage`](crate::CustomStage) at this place in
    /// [`Request::stages`](crate::Request::stages).
    pub const fn custom(self, slot: u8) -> Self {
        self.then(Stage::Custom { slot }, custom::run)
    }
}

/// Stages that cut. Each keeps at least one candidate, and from `tail_free` on, [`Self::min_keep`].
impl Chain {
    /// Keeps the logits within `n` standard deviations of the best. Off at 0 and below.
    pub const fn top_n_sigma(self, n: f32) -> Self {
        self.then(Stage::TopNSigma { n }, top_n_sigma::run)
    }

    /// Keeps exactly the best `k`; among equals, the lowest ids. Off at 0.
    pub const fn top_k(self, k: u32) -> Self {
        self.then(Stage::TopK { k }, top::run_top_k)
    }

    /// Keeps the best, up to where they hold the share `z` of the sorted probabilities' curvature.
    /// Off at 1. It reads the candidates a bufferful at a time, so put a cut before it.
    pub const fn tail_free(self, z: f32) -> Self {
        self.then(Stage::TailFree { z, min_keep: 0 }, tail_free::run)
    }

    /// Keeps those whose surprise is nearest the entropy, until their mass exceeds `p`. Off at 1.
    pub const fn typical(self, p: f32) -> Self {
        self.then(Stage::Typical { p, min_keep: 0 }, typical::run)
    }

    /// Keeps the best, until their mass reaches `p`. Off at 1.
    pub const fn top_p(self, p: f32) -> Self {
        self.then(Stage::TopP { p, min_keep: 0 }, top::run_top_p)
    }

    /// Keeps those at least `p` times as probable as the best. Off at 0.
    pub const fn min_p(self, p: f32) -> Self {
        self.then(Stage::MinP { p, min_keep: 0 }, threshold::run_min_p)
    }

    /// Keeps the probabilities of at least `a` times the square of the best. Off at 0 and below.
    pub const fn top_a(self, a: f32) -> Self {
        self.then(Stage::TopA { a, min_keep: 0 }, threshold::run_top_a)
    }

    /// Keeps the probabilities of at least `epsilon`. Off at 0 and at 1.
    pub const fn epsilon(self, epsilon: f32) -> Self {
        self.then(Stage::Epsilon { epsilon, min_keep: 0 }, threshold::run_epsilon)
    }

    /// Keeps the probabilities of at least min(`epsilon`, √`epsilon`·exp(−entropy)). Off at 0 and 1.
    pub const fn eta(self, epsilon: f32) -> Self {
        self.then(Stage::Eta { epsilon, min_keep: 0 }, threshold::run_eta)
    }

    /// With chance `probability`, removes all the candidates with a probability of at least
    /// `threshold` but the least probable of them. Off at `probability` 0 or `threshold` above 0.5.
    pub const fn xtc(self, probability: f32, threshold: f32) -> Self {
        self.then(Stage::Xtc { probability, threshold, min_keep: 0 }, xtc::run)
    }
}

/// Selectors. A chain ends in exactly one.
impl Chain {
    /// Takes the best candidate, with no draw; among equals, the lowest id.
    pub const fn greedy(self) -> Self {
        self.then(Stage::Greedy {}, select::run_greedy)
    }

    /// Draws from the softmax: the first token, by id, whose running mass exceeds u·total.
    pub const fn dist(self) -> Self {
        self.then(Stage::Dist {}, select::run_dist)
    }

    /// Draws from the same distribution as [`Self::dist`] in a single pass, with noise hashed from
    /// one draw and each token's id. A seed gives other tokens than under `dist`.
    pub const fn gumbel(self) -> Self {
        self.then(Stage::Gumbel {}, gumbel::run)
    }

    /// Mirostat 1: cuts to a count estimated from the best `m`, then draws, so that the surprise
    /// averages `tau` bits. It learns at the rate `eta`, when its token is accepted.
    pub const fn mirostat(self, tau: f32, eta: f32, m: u32) -> Self {
        self.then(Stage::Mirostat { tau, eta, m }, mirostat::run)
    }

    /// Mirostat 2: cuts the tokens that are too surprising, then draws, so that the surprise
    /// averages `tau` bits. It learns at the rate `eta`, when its token is accepted.
    pub const fn mirostat_v2(self, tau: f32, eta: f32) -> Self {
        self.then(Stage::MirostatV2 { tau, eta }, mirostat::run_v2)
    }

    /// Favours the tokens whose probability keeps the accepted ones' average near `target`.
    /// `decay`, clamped to 0..=0.99, is how slowly it forgets. A negative `target` is a plain draw.
    /// Put a cut before it, or the long tail swamps the draw.
    pub const fn adaptive_p(self, target: f32, decay: f32) -> Self {
        self.then(Stage::AdaptiveP { target, decay }, adaptive_p::run)
    }

    /// Runs the [`CustomSelector`](crate::CustomSelector) of
    /// [`Request::selector`](crate::Request::selector).
    pub const fn custom_selector(self) -> Self {
        self.then(Stage::CustomSelector {}, custom::run_selector)
    }
}
