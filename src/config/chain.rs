//! From settings to a chain.

use super::error::{FlagError, Problem};
use super::order::Step;
use super::settings::{Selector, Settings};
use super::table::Key;
use crate::{Chain, Stage};

/// llama.cpp has no flag for Mirostat 1's `m`.
const MIROSTAT_M: u32 = 100;

impl<const BIASES: usize> Settings<BIASES> {
    /// The stages that act, in the order that llama.cpp would run them.
    ///
    /// The soft cap and the bias come first. Mirostat is preceded by the temperature alone. Naming
    /// `adaptive_p` in `--samplers` makes it the selector. Both take the place of `--selector`.
    pub fn chain(&self) -> Chain {
        self.chain_for(self.bias())
    }

    /// [`Self::chain`] with a bias list that is kept elsewhere.
    pub(super) fn chain_for(&self, bias: &[(u32, f32)]) -> Chain {
        let mut chain = Chain::new();
        extend(&mut chain, &|chain| chain.softcap(self.real(Key::Softcap)));
        if !bias.is_empty() {
            extend(&mut chain, &Chain::logit_bias);
        }
        if self.whole(Key::Mirostat) == 0 {
            self.order.iter().for_each(|&step| self.add(step, &mut chain));
        } else {
            extend(&mut chain, &|chain| chain.temperature(self.real(Key::Temperature)));
        }
        self.add_selector(&mut chain);
        chain
    }

    /// Checks the settings against a sampler's `HISTORY` and a model's vocabulary size. The
    /// sampler would refuse the same things, but without naming the flag.
    ///
    /// # Errors
    ///
    /// If a window is too long, a bias names no token, or too many stages act.
    pub fn check(&self, history: usize, vocabulary: usize) -> Result<(), FlagError<'static>> {
        self.check_for(self.bias(), history, vocabulary)
    }

    pub(super) fn check_for(
        &self,
        bias: &[(u32, f32)],
        history: usize,
        vocabulary: usize,
    ) -> Result<(), FlagError<'static>> {
        let chain = self.chain_for(bias);
        for stage in chain.stages() {
            let (key, tokens) = match *stage {
                Stage::Penalties { last_n, .. } => (Key::RepeatLastN, last_n),
                Stage::Dry { last_n, .. } => (Key::DryLastN, last_n),
                Stage::NoRepeatNgram { n, .. } => (Key::NoRepeatNgram, n),
                _ => continue,
            };
            let tokens = if tokens == Chain::WHOLE_HISTORY { 1 } else { tokens };
            if tokens as usize > history {
                return Err(Problem::BeyondHistory { tokens, history }.of(key.flag()));
            }
        }
        if !chain.stages().any(Stage::is_selector) {
            return Err(Problem::TooManyStages.of(""));
        }
        match bias.iter().find(|&&(token, _)| token as usize >= vocabulary) {
            Some(&(token, _)) => {
                Err(Problem::BeyondVocabulary { token, vocabulary }.of(Key::LogitBias.flag()))
            }
            None => Ok(()),
        }
    }

    fn add(&self, step: Step, chain: &mut Chain) {
        use Key::*;
        let real = |key| self.real(key);
        let count = |key| u32::try_from(self.whole(key)).unwrap_or(0);
        let window = |key| u32::try_from(self.whole(key)).unwrap_or(Chain::WHOLE_HISTORY);
        let cut = |chain: &mut Chain, add: fn(Chain, f32) -> Chain, key| {
            extend(chain, &|chain| add(chain, real(key)).min_keep(count(MinKeep)));
        };
        match step {
            Step::Penalties => extend(chain, &|chain| {
                let (frequency, presence) = (real(FrequencyPenalty), real(PresencePenalty));
                chain.penalties(window(RepeatLastN), real(RepeatPenalty), frequency, presence)
            }),
            Step::Dry => extend(chain, &|chain| {
                let allowed_length = count(DryAllowedLength);
                chain.dry(real(DryMultiplier), real(DryBase), allowed_length, window(DryLastN))
            }),
            Step::NoRepeatNgram => {
                extend(chain, &|chain| chain.no_repeat_ngram(count(NoRepeatNgram)));
            }
            _ if self.selector == self::Selector::Unsampled => {}
            Step::TopNSigma => extend(chain, &|chain| chain.top_n_sigma(real(TopNSigma))),
            Step::TopK => extend(chain, &|chain| chain.top_k(count(TopK))),
            Step::TailFree => cut(chain, Chain::tail_free, TailFree),
            Step::Typical => cut(chain, Chain::typical, Typical),
            Step::TopP => cut(chain, Chain::top_p, TopP),
            Step::MinP => cut(chain, Chain::min_p, MinP),
            Step::TopA => cut(chain, Chain::top_a, TopA),
            Step::Epsilon => cut(chain, Chain::epsilon, Epsilon),
            Step::Eta => cut(chain, Chain::eta, Eta),
            Step::Xtc => extend(chain, &|chain| {
                chain.xtc(real(XtcProbability), real(XtcThreshold)).min_keep(count(MinKeep))
            }),
            Step::Temperature if real(DynatempRange) > 0.0 => extend(chain, &|chain| {
                let (delta, exponent) = (real(DynatempRange), real(DynatempExponent));
                chain.dynamic_temperature(real(Temperature), delta, exponent)
            }),
            Step::Temperature => extend(chain, &|chain| chain.temperature(real(Temperature))),
            Step::AdaptiveP => {}
        }
    }

    fn add_selector(&self, chain: &mut Chain) {
        let (tau, eta) = (self.real(Key::MirostatTau), self.real(Key::MirostatEta));
        match (self.whole(Key::Mirostat), self.selector) {
            (1, _) => extend(chain, &|chain| chain.mirostat(tau, eta, MIROSTAT_M)),
            (2, _) => extend(chain, &|chain| chain.mirostat_v2(tau, eta)),
            _ if self.order.contains(&Step::AdaptiveP) => extend(chain, &|chain| {
                chain.adaptive_p(self.real(Key::AdaptiveTarget), self.real(Key::AdaptiveDecay))
            }),
            (_, Selector::Dist) => extend(chain, &Chain::dist),
            (_, Selector::Gumbel) => extend(chain, &Chain::gumbel),
            (_, Selector::Greedy | Selector::Unsampled) => extend(chain, &Chain::greedy),
        }
    }
}

/// Adds a stage if it acts. Builders pass the chain by value; keeping them behind this one call
/// keeps their copies out of the callers' stack frames.
#[inline(never)]
fn extend(chain: &mut Chain, add_stage: &dyn Fn(Chain) -> Chain) {
    let longer = add_stage(*chain);
    if longer.stages().all(Stage::acts) {
        *chain = longer;
    }
}
