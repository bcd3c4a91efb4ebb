//! Settings that were given but have no effect, or less than they should.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Config, Dialect};
use crate::Chain;
use crate::config::error::Typed;
use crate::config::settings::Selector;
use crate::stage::Kind;

impl Config {
    /// A line for the user about each setting that was given but has no effect.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.check_keys().err().map(|error| error.to_string()));
        if self.settings.selector == Selector::Unsampled {
            let (usual, mut sampled) = (Dialect::Transformers.defaults(), self.settings.clone());
            sampled.selector = Selector::Dist;
            for (key, name) in &self.spellings {
                let mut changed = sampled.clone();
                changed.set_bits(*key, usual.bits(*key));
                let is_lost = changed.stages(&[]) != sampled.stages(&[]);
                changed.selector = Selector::Unsampled;
                if is_lost && changed.stages(&[]) == self.settings.stages(&[]) {
                    warnings
                        .push(left_out(name, "transformers is greedy unless do_sample is true"));
                }
            }
        }
        warnings
    }

    /// [`Self::warnings`] for a sampler whose `HISTORY` is `history`: also a line for each stage that
    /// should see the whole text, if the settings let the text grow longer than that.
    pub fn warnings_for(&self, history: usize) -> Vec<String> {
        let mut warnings = self.warnings();
        let length = self.max_tokens.or(self.max_length).unwrap_or_default();
        for stage in self.stages().iter().filter(|_| length as usize > history) {
            if stage
                .values()
                .any(|(it, word)| it.kind == Kind::Window && word == Chain::WHOLE_HISTORY)
            {
                warnings.push(format!(
                    "{} should see the whole text of up to {length} tokens, but the history holds \
                     only the newest {history}",
                    stage.name()
                ));
            }
        }
        warnings
    }

    pub(super) fn leave_out(&mut self, key: &str, reason: &str) {
        self.warn(left_out(key, reason));
    }

    pub(super) fn warn(&mut self, warning: String) {
        // So that a text of any length is read quickly.
        const MOST_WARNINGS: usize = 4096;
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn left_out(key: &str, reason: &str) -> String {
    format!("{} is left out: {reason}", Typed(key))
}
