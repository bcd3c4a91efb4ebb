//! Which values a stage may have.

use super::Stage;
use crate::WHOLE_HISTORY;
use crate::error::Bounds::{self, Finite, NotNegative, Positive, Probability};
use crate::error::Problem;
use crate::kernel::rank;

impl Bounds {
    /// Compares integers, so that checking a chain links no soft float.
    const fn contain(self, value: f32) -> bool {
        let (least, most) = match self {
            Finite => (f32::MIN, f32::MAX),
            Probability => (0.0, 1.0),
            NotNegative => (0.0, f32::MAX),
            // From here up, the reciprocal is finite too.
            Positive => ((1.0 / f32::MAX).next_up(), f32::MAX),
        };
        rank(least) <= rank(value) && rank(value) <= rank(most)
    }
}

impl Stage {
    /// Its real-valued parameters, padded with zeros, and their names and bounds.
    const fn reals(&self) -> ([f32; 3], &'static [(&'static str, Bounds)]) {
        match *self {
            Self::Softcap { cap } => ([cap, 0.0, 0.0], &[("cap", Finite)]),
            Self::Penalties { repeat, frequency, presence, .. } => (
                [repeat, frequency, presence],
                &[("repeat", Positive), ("frequency", Finite), ("presence", Finite)],
            ),
            Self::Dry { multiplier, base, .. } => {
                ([multiplier, base, 0.0], &[("multiplier", Finite), ("base", Finite)])
            }
            Self::TopNSigma { n } => ([n, 0.0, 0.0], &[("n", Finite)]),
            Self::TailFree { z, .. } => ([z, 0.0, 0.0], &[("z", Probability)]),
            Self::Typical { p, .. } | Self::TopP { p, .. } | Self::MinP { p, .. } => {
                ([p, 0.0, 0.0], &[("p", Probability)])
            }
            Self::TopA { a, .. } => ([a, 0.0, 0.0], &[("a", Finite)]),
            Self::Epsilon { epsilon, .. } | Self::Eta { epsilon, .. } => {
                ([epsilon, 0.0, 0.0], &[("epsilon", Probability)])
            }
            Self::Xtc { probability, threshold, .. } => (
                [probability, threshold, 0.0],
                &[("probability", Probability), ("threshold", Probability)],
            ),
            Self::Temperature { t } => ([t, 0.0, 0.0], &[("t", NotNegative)]),
            Self::DynamicTemperature { t, delta, exponent } => (
                [t, delta, exponent],
                &[("t", NotNegative), ("delta", Finite), ("exponent", Finite)],
            ),
            Self::Mirostat { tau, eta, .. } | Self::MirostatV2 { tau, eta } => {
                ([tau, eta, 0.0], &[("tau", Finite), ("eta", Finite)])
            }
            Self::AdaptiveP { target, decay } => {
                ([target, decay, 0.0], &[("target", Finite), ("decay", Finite)])
            }
            _ => ([0.0; 3], &[]),
        }
    }

    /// Checks the stage for a history of `capacity` tokens, and turns a window of
    /// [`WHOLE_HISTORY`] into that number. Returns whether the stage acts.
    pub(crate) const fn settle(&mut self, capacity: usize) -> Result<bool, Problem> {
        let (values, mut parameters) = self.reals();
        let mut values = values.as_slice();
        while let ([value, later_values @ ..], [(parameter, bounds), later @ ..]) =
            (values, parameters)
        {
            if !bounds.contain(*value) {
                return Err(Problem::OutOfBounds { parameter, bounds: *bounds });
            }
            (values, parameters) = (later_values, later);
        }
        // A stage that is off needs no history, so presets fit any capacity.
        let acts = self.acts();
        if let Some(window) = self.last_n_mut() {
            if *window == WHOLE_HISTORY && (capacity > 0 || !acts) {
                *window = capacity as u32;
            } else if acts && *window as usize > capacity {
                return Err(Problem::WindowTooLong { window: *window, capacity });
            }
        }
        match *self {
            Self::NoRepeatNgram { n, last_n } if acts && n > last_n => {
                Err(Problem::NgramTooLong { n, window: last_n })
            }
            _ => Ok(acts),
        }
    }
}
