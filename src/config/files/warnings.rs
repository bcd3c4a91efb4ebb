//! Settings that were given but have no effect, or less than they should.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Config, Dialect};
use crate::config::error::Typed;
use crate::config::settings::{Selector, Settings};
use crate::config::table::Key;
use crate::stage::Kind;
use crate::{Chain, List, Stage};

impl Config {
    /// A line for the user about each setting that was given but has no effect.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.check_keys().err().map(|error| error.to_string()));
        warnings.append(&mut self.unmet_needs());
        if self.settings.selector == Selector::Unsampled {
            let (usual, mut sampled) = (Dialect::Transformers.defaults(), self.settings.clone());
            sampled.selector = Selector::Dist;
            for (key, name) in &self.spellings {
                let mut changed = sampled.clone();
                changed.set_bits(*key, usual.bits(*key));
                let is_lost = stages(&changed) != stages(&sampled);
                changed.selector = Selector::Unsampled;
                if is_lost && stages(&changed) == stages(&self.settings) {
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

    /// Settings that do nothing for want of another.
    fn unmet_needs(&self) -> Vec<String> {
        let budget = self.settings.whole(Key::REASONING_BUDGET);
        let needs_ends = self.end_tokens.is_empty() && self.uses(List::EndTokens);
        // Whoever gives flags has a model at hand, and so its end tokens.
        let by_ends = [Key::MIN_LENGTH, Key::MIN_NEW_TOKENS, Key::RAMP_FACTOR].into_iter();
        let by_ends = by_ends.filter_map(|key| self.spelling(key)).find(|it| !it.starts_with('-'));
        let lacks_smoothing = self.settings.real(Key::SMOOTHING_FACTOR) > 0.0
            && self.settings.selector != Selector::Unsampled
            && !self.stages().iter().any(|stage| matches!(stage, Stage::Smoothing { .. }));
        let needs = [
            (
                self.spelling(Key::SMOOTHING_FACTOR).filter(|_| lacks_smoothing),
                "is left out: Mirostat is on, or samplers does not name smoothing",
            ),
            (
                self.spelling(Key::REASONING_BUDGET)
                    .filter(|_| budget >= 0 && !self.uses(List::ReasoningEnds)),
                "is left out: no layer has reasoning_budget_start_tag and reasoning_budget_end_tags",
            ),
            (
                self.given_key(List::ForcedLast).filter(|_| !self.uses(List::ForcedLast)),
                "is left out: no layer has max_length or max_new_tokens",
            ),
            (
                by_ends.filter(|_| needs_ends),
                "acts only if the sampler is given the end tokens: no layer has eos_token_id",
            ),
        ];
        needs.iter().filter_map(|&(key, need)| Some(format!("{} {need}", Typed(key?)))).collect()
    }

    pub(super) fn leave_out(&mut self, key: &str, reason: &str) {
        self.top.has_anything = true;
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

fn stages(settings: &Settings<0>) -> Vec<Stage> {
    let mut stages = Vec::new();
    settings.each_stage(&|_| false, &mut |stage| stages.push(stage));
    stages
}

fn left_out(key: &str, reason: &str) -> String {
    format!("{} is left out: {reason}", Typed(key))
}
