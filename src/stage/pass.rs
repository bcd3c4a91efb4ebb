//! What a running stage is given, and what it may leave behind.

use super::{List, Stage};
use crate::candidates::{Candidates, Drawn, Weights};
use crate::error::Problem;
use crate::kernel::{is_live, saturate};
use crate::lists;
use crate::random::{Draws, Generator};

pub(crate) type Outcome = Result<(), Problem>;

/// Runs a stage that is valid and [acts](Stage::acts). It ignores stages of other kinds.
pub(crate) type Run = fn(&Stage, &mut Pass<'_>) -> Outcome;

/// One trip down the chain.
pub(crate) struct Pass<'a> {
    pub candidates: Candidates<'a>,
    pub randomness: &'a mut dyn Draws,
    /// A copy, which the sampler takes back if the step succeeds.
    pub generator: Generator,
    /// A copy, which the sampler takes back if the chosen token is accepted.
    pub feedback: Feedback,
    /// How many stages of the current one's kind came before it.
    pub nth: u8,
    /// For the stages that force: whether the chain would take the first of several equal tokens.
    pub is_greedy: bool,
    /// The forced token or the selector's choice: an error if that is not a candidate.
    pub token: Result<u32, u32>,
}

/// What selectors learn from the tokens they chose.
#[derive(Clone, Copy)]
pub(crate) struct Feedback {
    /// Mirostat's μ.
    pub mu: Learnt,
    /// Adaptive-p's decaying sum of probabilities, and that of their weights.
    pub sum: Learnt,
    pub weight: Learnt,
}

impl Feedback {
    pub const INITIAL: Self =
        Self { mu: Learnt::NOTHING, sum: Learnt::NOTHING, weight: Learnt::NOTHING };
}

/// An optional number in one word. Nothing that is learnt is NaN.
#[derive(Clone, Copy)]
pub(crate) struct Learnt(u32);

impl Learnt {
    pub const NOTHING: Self = Self(u32::MAX);

    pub fn new(value: f32) -> Self {
        Self(value.to_bits())
    }

    pub fn get(self) -> Option<f32> {
        (self.0 != Self::NOTHING.0).then_some(f32::from_bits(self.0))
    }
}

impl<'a> Pass<'a> {
    /// The words of one of the sampler's lists, if its tokens are in the vocabulary.
    pub fn list(&self, list: List) -> Result<&'a [u32], Problem> {
        let words = self.candidates.context().lists.body(list.code());
        lists::check(list.kind(), &mut words.iter().copied(), self.candidates.vocabulary())?;
        Ok(words)
    }

    /// Fails unless the history has room for this many tokens.
    pub fn look_back(&self, needed: usize) -> Outcome {
        let capacity = self.candidates.context().history.recent.capacity();
        if needed > capacity { Err(Problem::EntryTooLong { needed, capacity }) } else { Ok(()) }
    }

    /// How many tokens the text has, prompt included.
    pub fn length(&self) -> u32 {
        self.candidates.context().history.progress.length()
    }

    /// How many of them follow the prompt.
    pub fn new_tokens(&self) -> Result<u32, Problem> {
        let what = "the prompt's end; mark that once the prompt is accepted";
        self.candidates.new_tokens().ok_or(Problem::Needs { what })
    }

    /// The stage's one draw.
    pub fn draw(&mut self) -> u64 {
        self.candidates.draw(|| self.randomness.draw(&mut self.generator))
    }

    /// The selector's draw, or its verdict on the call's draft.
    pub fn choose(&mut self, weights: &Weights) -> Result<Drawn, Problem> {
        let u = self.draw();
        let drawn = self.candidates.choose(u, weights)?;
        self.token = Ok(drawn.key.id());
        Ok(drawn)
    }

    /// An amount to add to a logit, in the units of the unscaled scores.
    pub fn unscaled(&self, amount: f32) -> f32 {
        saturate(amount / self.candidates.scale())
    }
}

/// Changes a finite score into another; +∞ and removed candidates stay as they are.
#[inline]
pub(super) fn edit_finite(score: &mut f32, edit: impl FnOnce(f32) -> f32) {
    if is_live(*score) && score.to_bits() != f32::INFINITY.to_bits() {
        *score = saturate(edit(*score));
    }
}
