//! Which settings give each stage its values.

use super::gather;
use super::table::Key;
use crate::name::Name;
use crate::stage::extract::from_rows;
use crate::stage::{Declaration, MOST_PARAMETERS, Role, Run};
use crate::{Chain, List, Stage};

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub stage: Name,
    pub role: Role,
    /// Whether it runs before the stages that `--samplers` puts in order.
    pub is_first: bool,
    /// The list that turns it on, if it has no parameter to do so.
    pub only_with: Option<List>,
    /// For each of the stage's parameters.
    pub sources: [Source; MOST_PARAMETERS],
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Setting(Key),
    /// The word of a parameter that has no flag.
    Fixed(u32),
}

pub(super) const RECIPES: &[Recipe] =
    from_rows!(Recipe, |row| if has_recipe(row) { Some(Recipe::new(row)) } else { None });

/// Apart from the recipes, so that a program that only prints stages links none of their code.
const RUNS: &[(Name, Run)] = from_rows!((Name, Run), |row| {
    if has_recipe(row) && !needs_file(row) { Some((row.id, row.id.run())) } else { None }
});

/// Apart again, so that a console links no stage that its flags cannot turn on.
#[cfg(feature = "config-files")]
const FILES_RUNS: &[(Name, Run)] = from_rows!((Name, Run), |row| if needs_file(row) {
    Some((row.id, row.id.run()))
} else {
    None
});

const fn only_with(row: &Declaration) -> Option<List> {
    if let ([], [list]) = (row.parameters, row.lists) { list.list } else { None }
}

const fn needs_file(row: &Declaration) -> bool {
    !matches!(only_with(row), None | Some(List::Bias))
}

/// Settings cannot ask for what a call lends, so a program that reads them links none of that.
const fn has_recipe(row: &Declaration) -> bool {
    !row.is_custom() && !matches!(row.id, Name::Mask)
}

/// Adds a stage that flags can turn on.
pub(super) fn push(chain: &mut Chain, stage: Stage) {
    push_from(RUNS, chain, stage);
}

/// Adds any stage that has a recipe.
#[cfg(feature = "config-files")]
pub(super) fn push_any(chain: &mut Chain, stage: Stage) {
    [RUNS, FILES_RUNS].into_iter().for_each(|runs| push_from(runs, chain, stage));
}

fn push_from(runs: &[(Name, Run)], chain: &mut Chain, stage: Stage) {
    if let Some(&(_, run)) = runs.iter().find(|(name, _)| *name == stage.id()) {
        chain.push(stage, run);
    }
}

impl Recipe {
    pub fn of(stage: Name) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.stage == stage)
    }

    #[allow(clippy::indexing_slicing, clippy::expect_used, reason = "at compile time")]
    const fn new(row: &Declaration) -> Self {
        let (mut sources, mut nth) = ([Source::Fixed(0); MOST_PARAMETERS], 0);
        while nth < row.parameters.len() {
            let parameter = &row.parameters[nth];
            sources[nth] = match parameter.spelling.flags {
                [flag, ..] => Source::Setting(gather::key(flag)),
                [] => {
                    let default = parameter.default.expect("a parameter needs a flag or a default");
                    Source::Fixed(parameter.field.kind.word(default))
                }
            };
            nth += 1;
        }
        let has_place = !row.samplers.is_empty();
        assert!(has_place || !matches!(row.role, Role::Cut), "a cut needs a name in `samplers`");
        let is_first = !has_place && matches!(row.role, Role::Edit | Role::Ban | Role::Force);
        Self { stage: row.id, role: row.role, is_first, only_with: only_with(row), sources }
    }
}
