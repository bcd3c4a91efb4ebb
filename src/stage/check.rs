//! Which values a stage may have.

use super::{Kind, Stage};
use crate::WHOLE_HISTORY;
use crate::error::Bounds::{self, Degree, Finite, NotNegative, Positive, Probability};
use crate::error::Problem;
use crate::kernel::rank;

impl Kind {
    /// `None` unless its values are real.
    pub(crate) const fn bounds(self) -> Option<Bounds> {
        match self {
            Self::Finite => Some(Finite),
            Self::Probability => Some(Probability),
            Self::NotNegative => Some(NotNegative),
            Self::Positive => Some(Positive),
            Self::Degree => Some(Degree),
            Self::Count | Self::Limit | Self::Length | Self::Window | Self::Budget => None,
            Self::MinKeep | Self::Slot | Self::Bias | Self::Breakers | Self::Tokens => None,
            Self::Sequences | Self::SequenceBias | Self::Positions | Self::Texts => None,
        }
    }
}

impl Bounds {
    /// Compares integers, so that checking a chain links no soft float.
    pub(crate) const fn contain(self, value: f32) -> bool {
        let (least, most) = match self {
            Finite => (f32::MIN, f32::MAX),
            Probability => (0.0, 1.0),
            Degree => (1.0, 3.0),
            NotNegative => (0.0, f32::MAX),
            // From here up, the reciprocal is finite too.
            Positive => ((1.0 / f32::MAX).next_up(), f32::MAX),
        };
        rank(least) <= rank(value) && rank(value) <= rank(most)
    }
}

impl Stage {
    /// Checks the stage for a history of `capacity` tokens, and turns a window of
    /// [`WHOLE_HISTORY`] into that number. Returns whether the stage acts.
    pub(crate) const fn settle(&mut self, capacity: usize) -> Result<bool, Problem> {
        let words = self.words();
        let mut rest = (self.id().fields(), words.as_slice());
        while let ([field, fields @ ..], [word, words @ ..]) = rest {
            if let Some(bounds) = field.kind.bounds()
                && !bounds.contain(f32::from_bits(*word))
            {
                return Err(Problem::OutOfBounds { parameter: field.name, bounds });
            }
            rest = (fields, words);
        }
        // A stage that is off needs no history, so presets fit any capacity.
        let acts = self.acts();
        if let Some(window) = self.count_mut(Kind::Window) {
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
