//! `gumbel`: the best of logit plus Gumbel noise, which is a draw from the softmax in one pass.

use core::f32::consts::LN_2;

use super::{Outcome, Pass, Stage};
use crate::candidates::{Empty, Next, Weights};
use crate::kernel::{Softmax, rank};

/// No noise is larger: the rarest hash gives −ln 2⁻³³.
const LOUDEST: f32 = 23.0;

/// The leader so far. Tokens are compared with it by differences, so the noise is not lost
/// against large logits.
struct Leader {
    token: u32,
    /// Its score as the maximum, and the temperature.
    softmax: Softmax,
    noise: f32,
    /// Below this score, even the loudest noise loses.
    floor: f32,
}

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let (salt, scale) = (pass.draw(), pass.candidates.scale());
    if pass.candidates.context().lent.draft.is_some() {
        let weights = Weights::of(pass.candidates.softmax()?);
        pass.token = Ok(pass.candidates.choose(salt, &weights)?.key.id());
        return Ok(());
    }
    let mut leader: Option<Leader> = None;
    pass.candidates.scan(f32::MIN, |ids, scores| {
        for (&token, &score) in ids.iter().zip(scores) {
            let hash = mix(mix(token ^ salt as u32).wrapping_add(mix((salt >> 32) as u32)));
            if leader.as_ref().is_none_or(|leader| leader.loses_to(score, hash)) {
                let (softmax, noise) = (Softmax::new(score, scale), noise(hash));
                leader = Some(Leader {
                    token,
                    softmax,
                    noise,
                    floor: softmax.floor_at(noise - LOUDEST),
                });
            }
        }
        leader.as_ref().map_or(Next::Continue, |leader| Next::Raise(leader.lasting_floor()))
    });
    pass.token = Ok(leader.ok_or(Empty)?.token);
    Ok(())
}

impl Leader {
    fn loses_to(&self, score: f32, hash: u32) -> bool {
        if rank(score) < rank(self.floor) {
            return false;
        }
        let lead = if rank(score) <= rank(self.softmax.max()) {
            self.softmax.gap(score)
        } else {
            -self.softmax.gap_between(self.softmax.max(), score)
        };
        // The hash's leading zeros bound the noise, which spares most tokens two logarithms.
        let needed = self.noise - lead;
        (hash.leading_zeros() + 1) as f32 * LN_2 + 0.01 > needed && noise(hash) > needed
    }

    /// A floor that holds for later leaders too, whose score plus noise is higher but for rounding.
    fn lasting_floor(&self) -> f32 {
        self.softmax.floor_at(self.noise - LOUDEST - 1.0)
    }
}

/// −ln(−ln(1 − v)), for v spread evenly over (0, 1). Small v, where floats are fine, is loud.
fn noise(hash: u32) -> f32 {
    let v = (hash.min(0xffff_ff00) as f32 + 0.5) * (1.0 / (1u64 << 32) as f32);
    -libm::logf(-libm::log1pf(-v))
}

/// The finaliser of MurmurHash3.
fn mix(mut word: u32) -> u32 {
    word = (word ^ word >> 16).wrapping_mul(0x85eb_ca6b);
    word = (word ^ word >> 13).wrapping_mul(0xc2b2_ae35);
    word ^ word >> 16
}
