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
    #[cfg(not(picosampler_c))]
    #[inline(always)]
    const fn check_bounds(&self) -> Result<(), Problem> {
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
        Ok(())
    }

    /// C checks every chain at run time, so the parameters' names are left to the message.
    #[cfg(picosampler_c)]
    #[expect(
        clippy::indexing_slicing,
        reason = "the archives are checked to have no path that panics"
    )]
    const fn check_bounds(&self) -> Result<(), Problem> {
        use super::{MOST_PARAMETERS, STAGES};
        static BOUNDS: [[Option<Bounds>; MOST_PARAMETERS]; STAGES.len()] = {
            let (mut table, mut at) = ([[None; _]; _], 0);
            while at < STAGES.len() * MOST_PARAMETERS {
                let (name, index) = (STAGES[at / MOST_PARAMETERS].id, at % MOST_PARAMETERS);
                if index < name.fields().len() {
                    table[name as usize][index] = name.fields()[index].kind.bounds();
                }
                at += 1;
            }
            table
        };
        let (words, mut index) = (self.words(), 0);
        while index < MOST_PARAMETERS {
            if let Some(bounds) = BOUNDS[self.id() as usize][index]
                && !bounds.contain(f32::from_bits(words[index]))
            {
                return Err(Problem::NthOutOfBounds { index, bounds });
            }
            index += 1;
        }
        Ok(())
    }

    /// Checks the stage for a history of `capacity` tokens, and turns a window of
    /// [`WHOLE_HISTORY`] into that number. Returns whether the stage acts.
    pub(crate) const fn settle(&mut self, capacity: usize) -> Result<bool, Problem> {
        if let Err(problem) = self.check_bounds() {
            return Err(problem);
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
