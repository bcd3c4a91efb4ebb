//! The bias list, which several keys of several layers add to.

use alloc::string::String;
use alloc::vec::Vec;

use super::names::{self, Meaning};
use super::token_set::TokenSet;
use super::{Config, ConfigError, Dialect};
use crate::config::error::Problem;
use crate::config::table::Key;
use crate::heapsort::heapsort;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bias {
    token: u32,
    amount: f32,
    source: Meaning,
}

impl Config {
    /// The list for [`Sampler::set_bias`](crate::Sampler::set_bias), in the order given. A layer's
    /// `logit_bias` replaces earlier layers' entries for the same token.
    pub fn bias(&self) -> Vec<(u32, f32)> {
        self.biases().iter().map(|bias| (bias.token, bias.amount)).collect()
    }

    pub(super) fn biases(&self) -> Vec<Bias> {
        // transformers' lists are stages of their own, so none of them lifts another's ban.
        let is_plain = |bias: &Bias| bias.source == Meaning::Setting(Key::LOGIT_BIAS);
        let (mut given, mut given_plainly) = (TokenSet::default(), TokenSet::default());
        for bias in &self.top.bias {
            given.insert(bias.token);
            if is_plain(bias) {
                given_plainly.insert(bias.token);
            }
        }
        let kept = self.lower_bias.iter().filter(|bias| {
            let replaced = if is_plain(bias) { &given } else { &given_plainly };
            !replaced.contains(bias.token)
        });
        kept.chain(&self.top.bias).copied().collect()
    }

    pub(super) fn add_bias(&mut self, source: Meaning, entries: &[(u32, f32)]) {
        self.top.bias.extend(entries.iter().map(|&(token, amount)| Bias { token, amount, source }));
    }

    /// Names the list of transformers that has an id past the vocabulary.
    pub(super) fn check_biases(&self, vocabulary: usize) -> Result<(), ConfigError> {
        let stray = self.biases().into_iter().find(|bias| bias.token as usize >= vocabulary);
        let refusal = stray.and_then(|Bias { token, source, .. }| {
            let key = names::name(Dialect::Transformers, source, &|_| true)?;
            Some(Problem::BeyondVocabulary { token, vocabulary }.of(key).into())
        });
        refusal.map_or(Ok(()), Err)
    }

    pub(super) fn add_text_bias(&mut self, entries: Vec<(String, f32)>) {
        let mut given = Vec::from_iter(entries.iter().map(|(text, _)| text.as_str()));
        heapsort(&mut given, |one, other| one < other);
        self.text_bias.retain(|(text, _)| given.binary_search(&text.as_str()).is_err());
        self.text_bias.extend(entries);
    }

    /// Takes back what earlier layers gave under the same key.
    pub(super) fn clear_bias(&mut self, source: Meaning) {
        self.lower_bias.retain(|bias| bias.source != source);
    }
}
