//! What a sampler has done, and how long that took.

use crate::FOR_C;

/// Counts of successful calls, and their time on the [caller's clock](crate::Sampler::set_clock).
/// All wrap around.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Counters {
    /// Tokens sampled.
    pub samples: u64,
    /// Tokens accepted.
    pub accepts: u64,
    /// Time spent sampling, streams and observers included; 0 without a clock.
    pub sample_ticks: u64,
    /// Time spent accepting; 0 without a clock.
    pub accept_ticks: u64,
}

impl Counters {
    pub(super) const ZERO: Self = Self { samples: 0, accepts: 0, sample_ticks: 0, accept_ticks: 0 };

    pub(super) fn add_sample(&mut self, ticks: u64) {
        if FOR_C {
            return;
        }
        self.samples = self.samples.wrapping_add(1);
        self.sample_ticks = self.sample_ticks.wrapping_add(ticks);
    }

    pub(super) fn add_accepts(&mut self, count: usize, ticks: u64) {
        if FOR_C {
            return;
        }
        self.accepts = self.accepts.wrapping_add(count as u64);
        self.accept_ticks = self.accept_ticks.wrapping_add(ticks);
    }
}
