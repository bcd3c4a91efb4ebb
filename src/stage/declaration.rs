//! What a row of the table can say about a stage.

use super::List;
use crate::WHOLE_HISTORY;
use crate::name::Name;

/// A row of the table. Code that runs on a chip reads it only while compiling, so no firmware links
/// its prose.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub(crate) id: Name,
    /// Its number in binary formats.
    pub code: u32,
    /// What it does to the candidates.
    pub role: Role,
    /// Its definition: the row's doc comment, with the lines joined.
    pub about: &'static str,
    /// Its builder's arguments, then the value that is set apart, if any.
    pub parameters: &'static [Parameter],
    /// The lists that the sampler holds for it. In JavaScript and in settings they are parameters.
    pub lists: &'static [Parameter],
    /// What the manual and the playground call it.
    pub title: &'static str,
    /// The playground's sentence, for a reader who is new to sampling.
    pub plainly: &'static str,
    /// Its names in `--samplers`, the usual one first. An edit that has none always runs first.
    pub samplers: &'static [&'static str],
    /// Its letter in `--sampling-seq`. Only llama.cpp's own stages have one.
    pub letter: Option<char>,
    /// The stage that it follows in transformers, where that is not the row before.
    #[cfg_attr(not(feature = "config"), expect(dead_code))]
    pub(crate) in_transformers_after: Option<Name>,
}

/// What a stage does to the candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Changes some logits. Like a ban, it also runs when transformers does not sample.
    Edit,
    /// Removes tokens, whatever their logits.
    Ban,
    /// Removes tokens by their logits, and leaves at least one.
    Cut,
    /// Scales all the logits.
    Temperature,
    /// At some steps settles the token, and no other stage then runs.
    Force,
    /// Chooses the token, and so ends a chain.
    Selector,
}

/// What a stage reads of the row, while the candidates may be more than the buffer holds.
pub(crate) enum Reading {
    Nothing,
    /// It leaves this many of the best, which takes one pass if they fit the buffer.
    Best(u32),
    /// The row, perhaps several times, through questions that can wait for a pushed step's pass.
    Passes,
    /// The row, by sorted pages or closures, which cannot wait.
    Freely,
}

/// A parameter, with all that the front ends need to know of it.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name and kind.
    pub field: Field,
    /// Its doc comment, which is also its flag's help.
    pub about: &'static str,
    /// Its value where a JavaScript stage leaves it out. Without one it is required.
    pub default: Option<f64>,
    /// A usual value at which the stage acts. The playground starts from it, and tests run it.
    pub example: f64,
    /// The least and the most value of the playground's slider, and its step.
    pub slider: Option<(f64, f64, f64)>,
    /// The slider's label, if that is not the name.
    pub label: &'static str,
    /// How people write it. Parameters with the same flag share one setting.
    pub spelling: Spelling,
    /// The sampler's list, if it is one.
    pub list: Option<List>,
    /// A list's example, as its words.
    pub example_words: &'static [u32],
}

/// A setting's names in each engine. An empty name means that the engine has none.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The usual flag comes first.
    pub flags: &'static [&'static str],
    /// Its value when nothing sets it, as it would be typed: llama.cpp's default, or else off.
    pub unset: &'static str,
    /// Its key in a request to llama.cpp's server, and in a Modelfile.
    pub request: &'static str,
    /// Its key in `generation_config.json`.
    pub transformers: &'static str,
    /// Its option in JavaScript, where that is neither of those.
    pub javascript: &'static str,
}

/// The part of a parameter that a chip needs, to check it and to name it in an error.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As in the builder.
    pub name: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Whether a builder of its own name sets it, after the stage's. Until then it is [`Kind::unset`].
    pub is_set_apart: bool,
}

/// The values that a parameter takes. Front ends go by this, and never by a parameter's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Any finite `f32`.
    Finite,
    /// From 0 to 1.
    Probability,
    /// Finite, and at least 0.
    NotNegative,
    /// Finite, and above 0.
    Positive,
    /// From 1 to 3.
    Degree,
    /// Any `u32`.
    Count,
    /// A count for which 0 is off. Other engines write that as −1, so front ends take that too.
    Limit,
    /// A number of tokens in a row, which must fit in the history. 0 is off.
    Length,
    /// How many of the newest tokens count. Front ends write the whole history as −1 or "all".
    Window,
    /// A count for which `u32::MAX` is no limit. Front ends write that as −1.
    Budget,
    /// The fewest candidates that a cut leaves.
    MinKeep,
    /// A place among what a call lends, as a `u8`.
    Slot,
    /// A list of tokens, each with a value. Its words are those pairs, ascending by token.
    Bias,
    /// As [`Self::Sequences`], of any ids. Flags give them as text.
    Breakers,
    /// A list of tokens, a word each.
    Tokens,
    /// A list of sequences of tokens. Its words are for each its length, and then its tokens.
    Sequences,
    /// As [`Self::Sequences`], each with the bits of a value as one more word.
    SequenceBias,
    /// As [`Self::Sequences`], each being a position and a token.
    Positions,
    /// As [`Self::Sequences`], of bytes.
    Texts,
}

impl Kind {
    /// Whether its values are `f32`.
    pub const fn is_real(self) -> bool {
        self.bounds().is_some()
    }

    /// The value of a parameter that is [set apart](Field::is_set_apart), before it is set.
    pub const fn unset(self) -> u32 {
        if matches!(self, Self::Window) { WHOLE_HISTORY } else { 0 }
    }

    /// A value as its word in binary formats.
    pub(crate) const fn word(self, value: f64) -> u32 {
        if self.is_real() { (value as f32).to_bits() } else { value as u32 }
    }
}

impl Declaration {
    pub(super) const BLANK: Self = Self {
        id: Name::Mask,
        code: 0,
        role: Role::Edit,
        about: "",
        parameters: &[],
        lists: &[],
        title: "",
        plainly: "",
        samplers: &[],
        letter: None,
        in_transformers_after: None,
    };

    /// Its builder's name, which is also its name in JSON and JavaScript.
    pub const fn name(&self) -> &'static str {
        self.id.as_str()
    }

    /// Whether it runs code that the call must lend.
    pub const fn is_custom(&self) -> bool {
        matches!(self.id, Name::Custom | Name::CustomSelector)
    }
}

impl Parameter {
    /// A parameter with no default, slider or flag.
    pub(super) const fn new(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self {
            field: Field { name, kind, is_set_apart: false },
            about: about.trim_ascii(),
            default: None,
            example: 0.0,
            slider: None,
            label: name,
            spelling: flag(&[], ""),
            list: None,
            example_words: &[],
        }
    }

    pub(super) const fn set_apart(mut self) -> Self {
        self.field.is_set_apart = true;
        self.default = Some(self.field.kind.unset() as f64);
        self
    }
}

/// A setting with these flags, and this value when nothing sets it.
pub(crate) const fn flag(flags: &'static [&'static str], unset: &'static str) -> Spelling {
    Spelling { flags, unset, request: "", transformers: "", javascript: "" }
}

/// A setting that has no flag, with this option in JavaScript.
pub(super) const fn option(javascript: &'static str) -> Spelling {
    flag(&[], "").javascript(javascript)
}

impl Spelling {
    pub(crate) const fn request(self, request: &'static str) -> Self {
        Self { request, ..self }
    }

    pub(crate) const fn transformers(self, transformers: &'static str) -> Self {
        Self { transformers, ..self }
    }

    pub(super) const fn javascript(self, javascript: &'static str) -> Self {
        Self { javascript, ..self }
    }

    /// One key for a request and for transformers.
    pub(crate) const fn everywhere(self, key: &'static str) -> Self {
        self.request(key).transformers(key)
    }

    /// Its option in JavaScript: its own, or else transformers' key, or else a request's.
    pub const fn option(&self) -> &'static str {
        match (self.javascript.is_empty(), self.transformers.is_empty()) {
            (false, _) => self.javascript,
            (true, false) => self.transformers,
            (true, true) => self.request,
        }
    }
}
