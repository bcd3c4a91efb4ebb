//! Settings that were given but have no effect, or less than they should.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Config, Dialect};
use crate::config::error::Typed;
use crate::config::order;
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
        let lost =
            self.spellings.iter().filter_map(|(key, name)| Some((name, self.why_lost(*key)?)));
        warnings.extend(lost.map(|(name, reason)| left_out(name, reason)));
        warnings
    }

    /// Why a setting does nothing, if it asks for a stage that another setting keeps from running.
    fn why_lost(&self, key: Key) -> Option<&'static str> {
        let is_greedy = self.settings.selector == Selector::Unsampled;
        let usual = if is_greedy { Dialect::Transformers } else { Dialect::Flags }.defaults();
        let matters = |settings: &Settings<0>| {
            let mut without = settings.clone();
            without.set_bits(key, usual.bits(key));
            let others = stages(&without);
            stages(settings).iter().any(|stage| !others.contains(stage))
        };
        if matters(&self.settings) {
            return None;
        }
        let mut freed = self.settings.clone();
        freed.selector = Selector::Dist;
        if matters(&freed) {
            return Some("transformers is greedy unless do_sample is true");
        }
        freed.set_bits(Key::MIROSTAT, 0);
        if matters(&freed) {
            return Some("Mirostat takes the place of its stage");
        }
        freed.order = order::all();
        matters(&freed).then_some("samplers does not name its stage")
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
        let needs = [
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

pub(super) fn stages(settings: &Settings<0>) -> Vec<Stage> {
    let mut stages = Vec::new();
    settings.each_stage(&|_| false, &mut |stage| stages.push(stage));
    stages
}

fn left_out(key: &str, reason: &str) -> String {
    format!("{} is left out: {reason}", Typed(key))
}
