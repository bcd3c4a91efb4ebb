//! The pass that finds the best of score plus Gumbel noise.

use core::mem;

use super::question::Question;
use super::{Candidates, Empty, Next, Run, Scan, Visit};
use crate::kernel::{Noise, Softmax, rank};

/// In nats. With this much to spare a floor holds for later leaders too, whose score plus noise is
/// higher but for rounding.
const SPARE: f32 = 1.0;

/// Shows each candidate in turn to the leader so far.
#[derive(Clone, Copy)]
pub(super) struct Race {
    noise: Noise,
    scale: f32,
    vocabulary: u32,
    /// No token has a lower hash, which would be a louder noise.
    least_hash: u32,
    has_begun: bool,
    pub answer: Option<Leader>,
}

/// Tokens are compared with the leader by differences, so the noise is not lost against large
/// logits.
#[derive(Clone, Copy)]
pub(super) struct Leader {
    token: u32,
    /// Its score as the maximum, and the temperature.
    softmax: Softmax,
    noise: f32,
    /// Below this score even the loudest noise loses.
    floor: f32,
}

impl Candidates<'_> {
    /// The candidate with the highest score plus the noise that `draw` stands for.
    pub(crate) fn loudest(&mut self, draw: u64) -> Result<u32, Empty> {
        let mut race = Race {
            noise: Noise::new(draw),
            scale: self.scale(),
            vocabulary: self.vocabulary() as u32,
            least_hash: 0,
            has_begun: false,
            answer: None,
        };
        self.ask(&mut race);
        Ok(race.answer.ok_or(Empty)?.token)
    }
}

impl Question for Race {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        (!mem::replace(&mut self.has_begun, true)).then(|| view.scan_from(f32::MIN))
    }
}

impl Visit for Race {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        let (kernel, ids, scores) = (run.context.kernel, run.ids, run.scores);
        let mut at = 0;
        while let (Some(&token), Some(&score)) = (ids.get(at), scores.get(at)) {
            self.enter(token, score);
            at += 1;
            if let (Some(leader), Some(ids), Some(scores)) =
                (&self.answer, ids.get(at..), scores.get(at..))
            {
                at +=
                    kernel.count_beaten(&self.noise, (&leader.softmax, leader.noise), ids, scores);
            }
        }
        let Some(leader) = &mut self.answer else { return Next::Continue };
        if kernel.has_extras() {
            // Ruling out twice as many hashes raises the floor by ln 2. It costs as much as hashing
            // that many tokens, so it keeps in step with the candidates seen.
            let goal = (self.least_hash + ids.len() as u32 / 2).min(self.vocabulary / 16);
            self.least_hash =
                kernel.skip_unused_hashes(&self.noise, [self.least_hash, goal], self.vocabulary);
            leader.set_floor(self.least_hash);
        }
        Next::Raise(leader.floor)
    }
}

impl Race {
    fn enter(&mut self, token: u32, score: f32) {
        let hash = self.noise.hash(token);
        if self.answer.as_ref().is_none_or(|leader| leader.loses_to(score, hash)) {
            let (softmax, noise) = (Softmax::new(score, self.scale), Noise::of(hash));
            self.answer
                .insert(Leader { token, softmax, noise, floor: 0.0 })
                .set_floor(self.least_hash);
        }
    }
}

impl Leader {
    fn set_floor(&mut self, least_hash: u32) {
        self.floor = self.softmax.floor_at(self.noise - Noise::bound(least_hash) - SPARE);
    }

    fn loses_to(&self, score: f32, hash: u32) -> bool {
        if rank(score) < rank(self.floor) {
            return false;
        }
        let lead = if rank(score) <= rank(self.softmax.max()) {
            self.softmax.gap(score)
        } else {
            -self.softmax.gap_between(self.softmax.max(), score)
        };
        let needed = self.noise - lead;
        Noise::bound(hash) > needed && Noise::of(hash) > needed
    }
}
