//! Whisper's rules for timestamps, as a custom stage that keeps state.

use core::cell::Cell;
use core::ops::Range;

use picosampler::{Candidates, CustomStage, Verdict};

/// Where the kinds of token lie. Text comes first, then special tokens, then times.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The first special token, which ends the text.
    pub end: u32,
    /// The last special token.
    pub no_timestamps: u32,
    /// How many steps after 0.00 s the first time may be.
    pub max_initial: u32,
}

/// What the new tokens have been, however many of them the sampler's history holds.
#[derive(Clone, Copy, Default)]
struct Seen {
    latest_time: Option<u32>,
    /// Whether the newest token was a time, and the one before it.
    newest: [Option<bool>; 2],
}

pub struct Timestamps {
    layout: Layout,
    seen: Cell<Seen>,
    /// The tokens that this step allows below the times, and the times. `decide` works them out.
    allowed: Cell<[(u32, u32); 2]>,
}

impl Timestamps {
    pub fn new(layout: Layout) -> Self {
        Self { layout, seen: Cell::default(), allowed: Cell::default() }
    }

    /// What the tokens so far allow: times come in pairs, and never go back.
    fn ranges(&self, is_first: bool) -> [Range<u32>; 2] {
        let Layout { end, no_timestamps, max_initial } = self.layout;
        let (zero, Seen { latest_time, newest }) = (no_timestamps + 1, self.seen.get());
        match (newest, latest_time) {
            _ if is_first => [0..0, zero..zero + max_initial + 1],
            // A segment has closed, and the next may open at the same time.
            ([Some(true), Some(false)], Some(time)) => [end..no_timestamps, time..u32::MAX],
            ([Some(true), _], _) => [0..no_timestamps, 0..0],
            _ => [0..no_timestamps, latest_time.map_or(zero, |time| time + 1)..u32::MAX],
        }
    }
}

impl CustomStage for Timestamps {
    fn name(&self) -> &'static str {
        "timestamps"
    }

    fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        let new_tokens = candidates.new_tokens().ok_or("mark the prompt's end first")?;
        let [mut others, times] = self.ranges(new_tokens == 0);
        // Logits are compared in `f64`: the allowed tokens may all be very improbable.
        let (mut best_other, mut mass_of_times) = (0.0_f64, 0.0);
        candidates.for_each(|candidate| {
            let probability = || f64::from(candidate.log_probability).exp();
            if times.contains(&candidate.token) {
                mass_of_times += probability();
            } else if others.contains(&candidate.token) {
                best_other = best_other.max(probability());
            }
        });
        if mass_of_times > best_other {
            others = 0..0;
        }
        self.allowed.set([others, times].map(|range| (range.start, range.end)));
        Ok(Verdict::Lower)
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        let is_allowed = self.allowed.get().iter().any(|&(from, to)| (from..to).contains(&token));
        if is_allowed { logit } else { f32::NEG_INFINITY }
    }

    fn accept(&self, token: u32, is_new: bool) {
        let Seen { latest_time, newest: [before, _] } = self.seen.get();
        let is_time = token > self.layout.no_timestamps;
        let latest_time = if is_time { Some(token) } else { latest_time };
        let seen = Seen { latest_time, newest: [Some(is_time), before] };
        self.seen.set(if is_new { seen } else { Seen::default() });
    }

    fn reset(&self) {
        self.seen.take();
    }
}
