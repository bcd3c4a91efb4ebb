//! From settings to a chain.

use super::error::{FlagError, Problem};
use super::recipe::{self, RECIPES, Recipe, Source};
use super::settings::{Selector, Settings};
use super::table::Key;
use crate::name::Name;
use crate::stage::{Kind, MOST_PARAMETERS, Role};
use crate::{Chain, List, Stage};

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
        self.each_stage(&only(bias), &mut |stage| recipe::push(&mut chain, stage));
        chain
    }

    /// Gives each stage that acts to `take`, in order.
    pub(super) fn each_stage(&self, has_list: &dyn Fn(List) -> bool, take: &mut dyn FnMut(Stage)) {
        let mut add = |name| self.stage(name).filter(Stage::acts).map(&mut *take);
        for recipe in RECIPES.iter().filter(|recipe| recipe.is_first) {
            if recipe.only_with.is_none_or(has_list) {
                add(recipe.stage);
            }
        }
        if self.whole(Key::MIROSTAT) == 0 {
            for stage in self.order.iter().filter_map(|&step| self.stage_at(step)) {
                add(stage);
            }
        } else {
            add(Name::Temperature);
        }
        add(self.last_stage());
    }

    /// Checks the settings against a sampler's `HISTORY` and a model's vocabulary size. The
    /// sampler would refuse the same things, but without naming the flag.
    ///
    /// # Errors
    ///
    /// If a window is too long, a bias names no token, or too many stages act.
    pub fn check(&self, history: usize, vocabulary: usize) -> Result<(), FlagError<'static>> {
        self.check_for(self.bias(), &only(self.bias()), history, vocabulary)
    }

    pub(super) fn check_for(
        &self,
        bias: &[(u32, f32)],
        has_list: &dyn Fn(List) -> bool,
        history: usize,
        vocabulary: usize,
    ) -> Result<(), FlagError<'static>> {
        let (mut count, mut windows) = (0, Ok(()));
        self.each_stage(has_list, &mut |stage| {
            count += 1;
            windows = windows.and(check_windows(stage, history));
        });
        windows?;
        if count > Chain::MAX_STAGES {
            return Err(Problem::TooManyStages.of(""));
        }
        match bias.iter().find(|&&(token, _)| token as usize >= vocabulary) {
            Some(&(token, _)) => {
                Err(Problem::BeyondVocabulary { token, vocabulary }.of(Key::LOGIT_BIAS.flag()))
            }
            None => Ok(()),
        }
    }

    /// The stage that runs at a step of the order, if any does.
    fn stage_at(&self, step: Name) -> Option<Name> {
        match Recipe::of(step)?.role {
            Role::Edit | Role::Ban | Role::Force => Some(step),
            Role::Selector => None,
            _ if self.selector == Selector::Unsampled => None,
            _ if step == Name::Temperature && self.real(Key::DYNATEMP_RANGE) > 0.0 => {
                Some(Name::DynamicTemperature)
            }
            Role::Cut | Role::Temperature => Some(step),
        }
    }

    fn last_stage(&self) -> Name {
        let is_selector =
            |&&step: &&Name| Recipe::of(step).is_some_and(|it| it.role == Role::Selector);
        match (self.whole(Key::MIROSTAT), self.order.iter().rfind(is_selector), self.selector) {
            (1, ..) => Name::Mirostat,
            (2, ..) => Name::MirostatV2,
            (_, Some(&named), _) => named,
            (.., Selector::Dist) => Name::Dist,
            (.., Selector::Gumbel) => Name::Gumbel,
            (.., Selector::Greedy | Selector::Unsampled) => Name::Greedy,
        }
    }

    /// A stage with the values of its settings.
    fn stage(&self, stage: Name) -> Option<Stage> {
        let recipe = Recipe::of(stage)?;
        let mut words = [0; MOST_PARAMETERS];
        for ((word, field), &source) in words.iter_mut().zip(stage.fields()).zip(&recipe.sources) {
            // A window of −1 already has the bits of the whole history.
            *word = match source {
                Source::Setting(key) if field.kind == Kind::Limit => self.whole(key).max(0) as u32,
                Source::Setting(key) => self.bits(key),
                Source::Fixed(word) => word,
            };
        }
        Stage::from_words(stage, words)
    }
}

/// Flags give no other list that turns a stage on.
fn only(bias: &[(u32, f32)]) -> impl Fn(List) -> bool {
    |list| list == List::Bias && !bias.is_empty()
}

fn check_windows(stage: Stage, history: usize) -> Result<(), FlagError<'static>> {
    let sources = Recipe::of(stage.id()).into_iter().flat_map(|recipe| &recipe.sources);
    for ((field, word), source) in stage.values().zip(sources) {
        let tokens = if word == Chain::WHOLE_HISTORY { 1 } else { word };
        if let (Kind::Window | Kind::Length, Source::Setting(key)) = (field.kind, source)
            && tokens as usize > history
        {
            return Err(Problem::BeyondHistory { tokens, history }.of(key.flag()));
        }
    }
    Ok(())
}
