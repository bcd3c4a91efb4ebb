//! Speculative decoding: keeps a draft token with chance min(1, p/q), and otherwise draws from
//! what is left of p once q is taken away (Leviathan et al., 2023).

use core::cell::Cell;
use core::fmt;

use super::{Candidate, Candidates, Drawn, Next, Run, Weights};
use crate::error::Problem;
use crate::kernel::{Key, rank};
use crate::random::{as_draw, fraction, share};

/// How far a draft's probabilities may be from adding up to 1. Half precision gets this close.
const TOLERANCE: f32 = 0.01;

/// A token that a cheaper model proposed, and the distribution q that it was drawn from.
///
/// Give it to [`Request::draft`](crate::Request::draft). The sampled token then has the same
/// distribution as without a draft, and is the draft token as often as can be.
/// `docs/speculative.md` has the whole loop.
///
/// ```
/// use picosampler::{Chain, Draft, Request, Sampler};
///
/// let mut sampler: Sampler = Sampler::new(Chain::new().top_k(2).dist(), 1)?;
/// let logits = [3.0, 3.0, 0.0];
/// let likely = Draft::with_probabilities(1, &[0.3, 0.4, 0.3]);
/// assert_eq!(sampler.sample_with(Request::new(&logits).draft(&likely))?, 1);
/// assert_ne!(sampler.sample_with(Request::new(&logits).draft(&Draft::certain(2)))?, 2);
/// # Ok::<(), picosampler::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Draft<'a> {
    token: u32,
    distribution: Distribution<'a>,
}

#[derive(Clone, Copy)]
enum Distribution<'a> {
    Certain,
    ByToken(&'a [f32]),
    Listed(&'a [Candidate]),
    Asked(&'a dyn Fn(u32) -> f32),
}

impl<'a> Draft<'a> {
    /// A token that was not drawn at random, as by a greedy draft model or an n-gram lookup. This
    /// is also right for a drawn token whose distribution is not at hand, but keeps it less often.
    pub const fn certain(token: u32) -> Self {
        Self { token, distribution: Distribution::Certain }
    }

    /// A token drawn with these probabilities, one for each id. Ids past the end have none.
    pub const fn with_probabilities(token: u32, probabilities: &'a [f32]) -> Self {
        Self { token, distribution: Distribution::ByToken(probabilities) }
    }

    /// A token drawn from these candidates, as [`Candidates::top`] gives them. They must be all of
    /// them, and few: the list is searched for each token that the chain leaves.
    pub const fn with_candidates(token: u32, candidates: &'a [Candidate]) -> Self {
        Self { token, distribution: Distribution::Listed(candidates) }
    }

    /// A token drawn with the probabilities that `probability` gives, which must add up to 1. It is
    /// asked about the draft token and, if that is turned down, about the tokens that the chain leaves.
    pub const fn with_function(token: u32, probability: &'a dyn Fn(u32) -> f32) -> Self {
        Self { token, distribution: Distribution::Asked(probability) }
    }

    /// The proposed token.
    pub const fn token(&self) -> u32 {
        self.token
    }

    /// The sum of the probabilities, unless it is far from 1 or one of them is no probability.
    fn total(&self) -> Option<f32> {
        match self.distribution {
            Distribution::ByToken(all) => sum_near_one(all.iter().copied()),
            Distribution::Listed(all) => sum_near_one(all.iter().map(Candidate::probability)),
            Distribution::Certain | Distribution::Asked(_) => Some(1.0),
        }
    }

    /// q(token), unless that is not a probability.
    fn probability(&self, token: u32) -> Option<f32> {
        let probability = match self.distribution {
            Distribution::Certain => f32::from(token == self.token),
            Distribution::ByToken(all) => all.get(token as usize).copied().unwrap_or(0.0),
            Distribution::Listed(all) => {
                all.iter().find(|other| other.token == token).map_or(0.0, Candidate::probability)
            }
            Distribution::Asked(probability) => probability(token),
        };
        is_probability(probability).then_some(probability)
    }
}

impl fmt::Debug for Draft<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").field("token", &self.token).finish_non_exhaustive()
    }
}

fn is_probability(value: f32) -> bool {
    (rank(0.0)..=rank(1.0 + TOLERANCE)).contains(&rank(value))
}

/// Summed as integers, so that a long tail of small terms is not lost.
fn sum_near_one(probabilities: impl Iterator<Item = f32>) -> Option<f32> {
    const ONE: f32 = (1 << 30) as f32;
    let (sum, are_valid) = probabilities.fold((0_u64, true), |(sum, are_valid), value| {
        (sum.wrapping_add((value * ONE + 0.5) as i32 as u64), are_valid & is_probability(value))
    });
    let is_near = sum.abs_diff(ONE as u64) <= (TOLERANCE * ONE) as u64;
    (are_valid && is_near).then_some(sum as u32 as f32 / ONE)
}

/// A call's draft, and the code for drafts. Only [`Self::new`] names that, so firmware without
/// them links none.
#[derive(Clone, Copy)]
pub(crate) struct LentDraft<'a> {
    draft: &'a Draft<'a>,
    code: &'static Code,
}

struct Code {
    check: fn(&Draft<'_>, usize) -> Result<(), Problem>,
    verify: Verify,
}

type Verify = fn(&Draft<'_>, &mut Candidates<'_>, u64, f32, &Weights) -> Result<Drawn, Problem>;

static CODE: Code = Code {
    check: |draft, vocabulary| draft.check(vocabulary),
    verify: |draft, candidates, u, floor, weights| draft.verify(candidates, u, floor, weights),
};

impl<'a> LentDraft<'a> {
    pub fn new(draft: &'a Draft<'a>) -> Self {
        Self { draft, code: &CODE }
    }

    pub fn check(self, vocabulary: usize) -> Result<(), Problem> {
        (self.code.check)(self.draft, vocabulary)
    }

    /// Stands in for [`Candidates::draw_by`].
    pub(super) fn verify(
        self,
        candidates: &mut Candidates<'_>,
        u: u64,
        floor: f32,
        weights: &Weights,
    ) -> Result<Drawn, Problem> {
        (self.code.verify)(self.draft, candidates, u, floor, weights)
    }
}

impl Draft<'_> {
    fn check(&self, vocabulary: usize) -> Result<(), Problem> {
        Problem::check_token(self.token, vocabulary)?;
        let own = self.total().and(self.probability(self.token)).ok_or(Problem::BadDraft)?;
        if rank(own) > rank(0.0) { Ok(()) } else { Err(Problem::DraftImpossible) }
    }

    fn verify(
        &self,
        candidates: &mut Candidates<'_>,
        u: u64,
        floor: f32,
        weights: &Weights,
    ) -> Result<Drawn, Problem> {
        let mut total = 0;
        candidates.show(candidates.scan_from(floor), &mut |run: &mut Run<'_, '_>| {
            total += weights.mass(run.context, run.scores);
            Next::Continue
        });
        // Both distributions as weights that add up to `total`.
        let (is_sound, q_total) = (Cell::new(true), self.total().ok_or(Problem::BadDraft)?);
        let q = |token| {
            let probability = self.probability(token);
            is_sound.set(is_sound.get() && probability.is_some());
            share(as_draw(probability.unwrap_or(0.0) / q_total), total).0
        };

        let own = candidates.score_of(self.token);
        let own = own.map(|score| (score, weights.mass(candidates.context(), &[score])));
        let mut u = u;
        if let Some((score, p @ 1..)) = own {
            match after_refusal(u, p, q(self.token)) {
                Some(fresh) => u = fresh,
                None => return Ok(Drawn { key: Key::new(score, self.token), total }),
            }
        }
        let key = candidates.draw_beyond(u, floor, weights, &q);
        match key {
            _ if !is_sound.get() => Err(Problem::BadDraft),
            Some(key) => Ok(Drawn { key, total }),
            // Nothing is left only if q is p but for rounding.
            None => Ok(candidates.draw_by(u, floor, weights)?),
        }
    }
}

/// `None` if u < p/q. Otherwise u's place between p/q and 1, which is a fresh even draw. So a step
/// takes one draw with a draft as without, and a caller's fixed u is not used twice.
fn after_refusal(u: u64, p: u64, q: u64) -> Option<u64> {
    let ratio = fraction(p, q)?;
    if ratio == 0 { Some(u) } else { fraction(u.checked_sub(ratio)?, ratio.wrapping_neg()) }
}

impl Candidates<'_> {
    /// The draw for what is left of each weight once `taken` is taken off, unless that is nothing.
    fn draw_beyond(
        &mut self,
        u: u64,
        floor: f32,
        weights: &Weights,
        taken: &dyn Fn(u32) -> u64,
    ) -> Option<Key> {
        // Passes candidates until `left` runs out. Returns what is left, and where that was.
        let mut pass = |mut left: u64| {
            let mut found = None;
            self.show(self.scan_from(floor), &mut |run: &mut Run<'_, '_>| {
                for (&token, &score) in run.ids.iter().zip(run.scores) {
                    let weight = weights.mass(run.context, &[score]).saturating_sub(taken(token));
                    let Some(less) = left.checked_sub(weight) else {
                        found = Some(Key::new(score, token));
                        return Next::Stop;
                    };
                    left = less;
                }
                Next::Continue
            });
            (left, found)
        };
        let total = u64::MAX - pass(u64::MAX).0;
        pass(share(u, total).0).1
    }
}
