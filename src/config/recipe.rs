//! Which settings give each stage its values.

use super::gather;
use super::table::Key;
use crate::name::Name;
use crate::stage::extract::from_rows;
use crate::stage::{Declaration, MOST_PARAMETERS, Role, Run};

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub stage: Name,
    pub run: Run,
    pub role: Role,
    /// Whether it runs before the stages that `--samplers` puts in order.
    pub is_first: bool,
    /// For each of the stage's parameters.
    pub sources: [Source; MOST_PARAMETERS],
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Setting(Key),
    /// The word of a parameter that has no flag.
    Fixed(u32),
}

/// Settings cannot ask for what a call lends, so a program that reads them links none of that.
pub(super) const RECIPES: &[Recipe] = from_rows!(Recipe, |row| {
    if row.is_custom() || matches!(row.id, Name::Mask) { None } else { Some(Recipe::new(row)) }
});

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
        let is_first = !has_place && matches!(row.role, Role::Edit | Role::Ban);
        Self { stage: row.id, run: row.id.run(), role: row.role, is_first, sources }
    }
}
