//! A builder for each row of the table, and two for code that goes through all the rows.

use super::{Chain, Mistake};
use crate::name::Name;
use crate::stage::{Declaration, MOST_PARAMETERS, Stage, with_builders};

macro_rules! builders {
    ($(
        $(#[$doc:meta])*
        $variant:ident $builder:ident($($field:ident: $type:ty),*) $($setter:ident = $unset:expr)?;
    )*) => {
        /// Stages, then selectors. A chain ends in exactly one selector.
        ///
        /// A stage sees the N candidates that are left, each with a logit x. Their probabilities pᵢ
        /// are the softmax over those alone, and H is their entropy in nats.
        impl Chain {$(
            $(#[$doc])*
            $(#[doc = concat!("\n[`Self::", stringify!($setter), "`] may follow it.")])?
            pub const fn $builder(self, $($field: $type),*) -> Self {
                let stage = Stage::$variant { $($field,)* $($setter: $unset)? };
                self.then(stage, const { Name::$variant.run() })
            }
        )*}
    };
}

with_builders!(builders);

/// For this project's own front ends and tests. Unless they run at compile time, these link every
/// stage.
#[doc(hidden)]
impl Chain {
    /// Adds the stage that has this code, with a value for each of its parameters. A code that no
    /// stage has makes the chain invalid.
    pub const fn coded(mut self, code: u32, values: &[f64; MOST_PARAMETERS]) -> Self {
        let Some(name) = Name::of_code(code) else {
            self.note(Mistake::UnknownStage);
            return self;
        };
        let mut words = [0; MOST_PARAMETERS];
        let mut rest = (name.fields(), values.as_slice(), words.as_mut_slice());
        while let ([field, fields @ ..], [value, values @ ..], [word, words @ ..]) = rest {
            *word = field.kind.word(*value);
            rest = (fields, values, words);
        }
        match Stage::from_words(name, words) {
            Some(stage) => self.push(stage, name.run()),
            None => self.note(Mistake::UnknownStage),
        }
        self
    }

    /// Adds a row's stage, with the example of each of its parameters.
    pub const fn example(self, row: &Declaration) -> Self {
        let mut examples = [0.0; MOST_PARAMETERS];
        let mut rest = (row.parameters, examples.as_mut_slice());
        while let ([parameter, parameters @ ..], [example, examples @ ..]) = rest {
            *example = parameter.example;
            rest = (parameters, examples);
        }
        self.coded(row.code, &examples)
    }
}
