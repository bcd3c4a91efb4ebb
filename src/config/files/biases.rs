//! The bias list, which several keys of several layers add to.

use alloc::vec::Vec;

use super::Config;
use super::names::Meaning;
use super::token_set::TokenSet;
use crate::config::table::Key;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bias {
    token: u32,
    amount: f32,
    source: Meaning,
}

impl Config {
    /// The list for [`Sampler::set_bias`](crate::Sampler::set_bias), in the order given. A layer's
    /// entries replace earlier layers' for the same token.
    pub fn bias(&self) -> Vec<(u32, f32)> {
        self.biases().iter().map(|bias| (bias.token, bias.amount)).collect()
    }

    pub(super) fn biases(&self) -> Vec<Bias> {
        let mut replaced = TokenSet::default();
        self.top.bias.iter().for_each(|bias| _ = replaced.insert(bias.token));
        let kept = self.lower_bias.iter().filter(|bias| !replaced.contains(bias.token));
        kept.chain(&self.top.bias).copied().collect()
    }

    pub(super) fn add_bias(&mut self, source: Meaning, key: &str, entries: &[(u32, f32)]) {
        self.top.bias.extend(entries.iter().map(|&(token, amount)| Bias { token, amount, source }));
        self.note_given(Key::LOGIT_BIAS, key);
    }

    /// Takes back what earlier layers gave under the same key.
    pub(super) fn clear_bias(&mut self, source: Meaning) {
        self.lower_bias.retain(|bias| bias.source != source);
    }
}
