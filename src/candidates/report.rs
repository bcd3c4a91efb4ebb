//! The public questions.

use super::sums::{Count, Moments};
use super::{Candidates, Scan};
use crate::kernel::{Softmax, Sums, rank, saturate};

/// A token and its place in a distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// The npm package writes these fields in this order.
#[repr(C)]
pub struct Candidate {
    /// The token's id.
    pub token: u32,
    /// Its logit after the stages so far, temperature included.
    pub logit: f32,
    /// The natural logarithm of its probability.
    pub log_probability: f32,
}

/// Token 0 with no probability, to fill an array for [`Candidates::top`].
impl Default for Candidate {
    fn default() -> Self {
        Self { token: 0, logit: f32::NEG_INFINITY, log_probability: f32::NEG_INFINITY }
    }
}

impl Candidate {
    /// Its probability among the candidates.
    pub fn probability(&self) -> f32 {
        libm::expf(self.log_probability)
    }
}

/// What it takes to turn a score into a [`Candidate`].
struct Distribution {
    softmax: Softmax,
    log_mass: f32,
}

impl Distribution {
    fn describe(&self, token: u32, score: f32) -> Candidate {
        let logit = scaled(score, self.softmax.scale());
        Candidate { token, logit, log_probability: self.softmax.gap(score) - self.log_mass }
    }
}

/// A score with the temperature multiplied in. Finite stays finite.
pub(crate) fn scaled(score: f32, scale: f32) -> f32 {
    if score.is_finite() { saturate(score * scale) } else { score }
}

impl Candidates<'_> {
    /// How many tokens the logits cover, candidates or not.
    pub fn vocabulary(&self) -> usize {
        self.scanner.vocabulary
    }

    /// The sampler's [history](crate::Sampler::history), oldest first.
    pub fn history(&self) -> &[u32] {
        self.scanner.context.history.recent
    }

    /// How many tokens follow the [prompt's end](crate::Sampler::end_prompt), if that is marked.
    pub fn new_tokens(&self) -> Option<u32> {
        self.scanner.context.history.progress.new_tokens()
    }

    /// How many candidates there are, however improbable.
    pub fn count(&mut self) -> usize {
        self.tally(f32::MIN, Count(0)).0
    }

    /// The most probable candidate; among equals, the one with the lowest id.
    pub fn best(&mut self) -> Option<Candidate> {
        let best = self.best_key().ok()?;
        Some(self.distribution()?.describe(best.id(), best.score()))
    }

    /// The candidate with this id, if it is one.
    pub fn get(&mut self, token: u32) -> Option<Candidate> {
        let distribution = self.distribution()?;
        Some(distribution.describe(token, self.score_of(token)?))
    }

    /// The probability of `token`; 0 if it is not a candidate.
    pub fn probability(&mut self, token: u32) -> f32 {
        self.get(token).map_or(0.0, |candidate| candidate.probability())
    }

    /// Writes the most probable candidates into `out`, best first, and returns the part written.
    pub fn top<'out>(&mut self, out: &'out mut [Candidate]) -> &'out [Candidate] {
        let mut len = 0;
        if let Some(distribution) = self.distribution() {
            self.each_sorted(out.len(), |token, score| {
                if let Some(slot) = out.get_mut(len) {
                    *slot = distribution.describe(token, score);
                    len += 1;
                }
                true
            });
        }
        out.get(..len).unwrap_or_default()
    }

    /// Shows `visit` every candidate, in ascending id order.
    pub fn for_each(&mut self, mut visit: impl FnMut(Candidate)) {
        if let Some(distribution) = self.distribution() {
            self.each(f32::MIN, |token, score| visit(distribution.describe(token, score)));
        }
    }

    /// The entropy of the candidates, in nats.
    pub fn entropy(&mut self) -> f32 {
        self.softmax().map_or(0.0, |softmax| self.sums(&softmax).entropy())
    }

    /// The model's uncertainty as cactus defines it, from 0 (certain) to 1 (uniform).
    ///
    /// It is the entropy of all the logits over the logarithm of the vocabulary size, leaving out
    /// probabilities up to 10⁻¹⁰. Of the stages so far, only the first soft cap counts.
    pub fn normalized_entropy(&mut self) -> f32 {
        /// ln 10⁻¹⁰
        const LEAST_LOG_PROBABILITY: f32 = -23.025_85;
        let entropy = self.afresh(|model| {
            if let Some(cap) = model.model_cap {
                model.record(cap);
            }
            let Distribution { softmax, log_mass } = model.distribution()?;
            let mut moments = Moments { softmax, sums: Sums::default() };
            // The source's floor is exact, unlike the buffer's.
            let floor = softmax.floor_at(LEAST_LOG_PROBABILITY + log_mass);
            model.show(Scan::of_source(0..model.vocabulary(), floor), &mut moments);
            Some(log_mass - moments.sums.mean_gap())
        });
        let most = libm::logf(self.vocabulary() as f32);
        match entropy {
            Some(entropy) if rank(entropy) < rank(most) => entropy / most,
            Some(_) if self.vocabulary() > 1 => 1.0,
            _ => 0.0,
        }
    }

    /// Asks questions of the logits as the model gave them, before any mask, bias or stage.
    pub fn raw<R>(&mut self, ask: impl FnOnce(&mut Self) -> R) -> R {
        self.afresh(ask)
    }

    fn distribution(&mut self) -> Option<Distribution> {
        let softmax = self.softmax().ok()?;
        Some(Distribution { softmax, log_mass: Sums::log_mass(self.mass(&softmax)) })
    }
}
