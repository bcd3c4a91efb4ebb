//! What a running stage is given, and what it may leave behind.

use super::Stage;
use crate::candidates::{Candidates, Drawn, Weigh};
use crate::error::Problem;
use crate::kernel::{Softmax, is_live, saturate};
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
    /// Whether a temperature of 0 has settled the choice, so that nothing is drawn.
    pub is_decided: bool,
    /// The selector's choice: an error if that is not a candidate.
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

impl Pass<'_> {
    pub fn draw(&mut self) -> u64 {
        if self.is_decided { 0 } else { self.randomness.draw(&mut self.generator) }
    }

    /// The selector's draw, or its verdict on the call's draft. Scores below `floor` weigh nothing.
    #[inline(always)]
    pub fn choose_by(&mut self, floor: f32, weigh: &dyn Weigh) -> Result<Drawn, Problem> {
        let u = self.draw();
        let drawn = match self.candidates.scanner.context.lent.draft {
            Some(draft) => draft.verify(&mut self.candidates, u, floor, weigh)?,
            None => self.candidates.draw_by(u, floor, weigh)?,
        };
        self.token = Ok(drawn.key.id());
        Ok(drawn)
    }

    #[inline(never)]
    pub fn choose(&mut self, softmax: &Softmax) -> Result<Drawn, Problem> {
        self.choose_by(self.candidates.scan_floor(softmax, Softmax::WEIGHTLESS), softmax)
    }

    /// An amount to add to a logit, in the units of the unscaled scores.
    pub fn unscaled(&self, amount: f32) -> f32 {
        saturate(amount / self.candidates.scale)
    }
}

/// Changes a finite score into another; +∞ and removed candidates stay as they are.
#[inline]
pub(super) fn edit_finite(score: &mut f32, edit: impl FnOnce(f32) -> f32) {
    if is_live(*score) && score.to_bits() != f32::INFINITY.to_bits() {
        *score = saturate(edit(*score));
    }
}
