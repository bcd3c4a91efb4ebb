//! The one pass that a nucleus usually takes over a stream: it keeps the best candidates, bounds the
//! mass of the others while the maximum still rises, and notes how that mass is spread, in case the
//! nucleus reaches into it.

use core::f32::consts::LN_2;

use super::nucleus::{Need, SURE_BITS, most_below, negligible_gap};
use super::question::Question;
use super::search::{Goal, Guess};
use super::{Candidates, Empty, FindNucleus, Next, Run, Scan, UNKNOWN, Visit};
use crate::kernel::{HALVING_BITS, Key, ROOMY, Softmax, rank, unrank};
use crate::random::{share, share_rounded_up};

pub(crate) const SURVEY: FindNucleus = survey;

/// The profile's bins are 2^`BIN_SHIFT` steps of depth wide.
const BIN_SHIFT: u32 = HALVING_BITS - if ROOMY { 4 } else { 2 };
const BINS: usize = (if ROOMY { 24 } else { 18 }) << (HALVING_BITS - BIN_SHIFT);
const BIN_NATS: f32 = LN_2 / (1 << (HALVING_BITS - BIN_SHIFT)) as f32;
/// The low bits of a weight that the profile drops, to fit 32 bits.
const COARSE: u32 = 6;
const CHUNK: usize = if ROOMY { 64 } else { 8 };
/// The tokens that are not weighed may have this power of a half of the best one's weight. A stream
/// pays more for a second pass than for weighing.
const UNSEEN_BITS: u32 = 14;

#[derive(Clone, Copy)]
pub(super) struct Survey {
    share: u64,
    /// Its maximum is the best score so far.
    softmax: Softmax,
    /// Scores below this gap are not weighed.
    least_gap: f32,
    /// The score at that gap.
    floor: f32,
    is_begun: bool,
    tail: Tail,
    pub answer: Outlook,
}

/// What a survey says of the nucleus.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    best: Key,
    /// Bounds on its mass, if it may end in the head.
    need: Option<Need>,
    guess: Guess,
}

/// The candidates that were weighed, and are not in the head.
#[derive(Clone, Copy)]
struct Tail {
    mass: u64,
    /// How far `mass` may be from the sum of their weights under the present maximum.
    error: u64,
    /// Their mass by depth plus `offset`. The offset keeps the bins in place as the maximum rises.
    profile: [u32; BINS],
    offset: u32,
}

impl Tail {
    fn add(&mut self, depth: u32, weight: u32) {
        self.mass += u64::from(weight);
        if let Some(bin) = self.profile.get_mut(((depth + self.offset) >> BIN_SHIFT) as usize) {
            *bin = bin.saturating_add(weight >> COARSE);
        }
    }

    /// Follows a rise of the maximum, after which the old one has this depth and weight. Up to
    /// `count` tokens were weighed, each rounded down by less than a unit.
    fn sink(&mut self, (depth, weight): (u32, u32), count: u32) {
        let shrunk = |mass: u64| share(u64::from(weight) << 33, mass).0;
        let (mass, error) = (shrunk(self.mass), shrunk(self.error));
        let rounding = ((self.mass + self.error) >> 31) + 2 + u64::from(count);
        // Kept within 2⁶⁰, which is more than any mass, so that no sum overflows.
        (self.mass, self.error) =
            (mass, (error + ((mass + error) >> SURE_BITS) + rounding).min(1 << 60));
        let moved = depth.saturating_sub(self.offset).div_ceil(1 << BIN_SHIFT);
        self.offset = self.offset + (moved << BIN_SHIFT) - depth;
        for to in (0..BINS).rev() {
            let old = self.profile.get(to.wrapping_sub(moved as usize)).copied().unwrap_or(0);
            if let Some(bin) = self.profile.get_mut(to) {
                *bin = if old == 0 { 0 } else { shrunk(old.into()) as u32 };
            }
        }
    }

    /// The gap at which `need` of this mass is reached, and the mass of the profile's bin there.
    fn reach(&self, need: u64) -> Option<(f32, f32)> {
        let mut left = need >> COARSE;
        for (index, &bin) in (0_u32..).zip(&self.profile) {
            let Some(less) = left.checked_sub(bin.into()) else {
                let offset = self.offset as f32 / (1 << BIN_SHIFT) as f32;
                let place = index as f32 + left as u32 as f32 / bin as f32 - offset;
                return Some((-place * BIN_NATS, bin as f32 * (1 << COARSE) as f32));
            };
            left = less;
        }
        None
    }
}

impl Question for Survey {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        if self.is_begun {
            view.buffer.finish();
            self.answer = self.outlook(view);
            return None;
        }
        self.is_begun = true;
        view.buffer.begin(f32::MIN);
        Some(Scan::of_source(0..view.vocabulary(), self.floor))
    }
}

impl Visit for Survey {
    fn visit(&mut self, Run { context, ids, scores, buffer }: &mut Run<'_, '_>) -> Next {
        let Some(buffer) = buffer else { return Next::Stop };
        for (ids, scores) in ids.chunks(CHUNK).zip(scores.chunks(CHUNK)) {
            let highest = context.kernel.highest(scores);
            if rank(highest) > rank(self.softmax.max()) {
                let risen = Softmax::new(highest, self.softmax.scale());
                let weighed = ids.first().copied().unwrap_or(0);
                self.tail.sink(risen.depth_and_weight(self.softmax.max()), weighed);
                self.softmax = risen;
                self.floor = unrank(rank(self.floor).max(rank(risen.floor_at(self.least_gap))));
            }
            let (mut losers, mut tail) = ([0.0; CHUNK], scores);
            if buffer.may_take(highest) {
                let offers = ids.iter().zip(scores);
                let lost = offers.filter_map(|(&id, &score)| buffer.offer(id, score, usize::MAX));
                let len = lost.zip(&mut losers).map(|(score, slot)| *slot = score).count();
                tail = losers.get(..len).unwrap_or_default();
            }
            context
                .kernel
                .each_weight(&self.softmax, tail, |depth, weight| self.tail.add(depth, weight));
        }
        match buffer.entry_floor() {
            Some(entry) => Next::Raise(unrank(rank(entry).min(rank(self.floor)))),
            None => Next::Continue,
        }
    }
}

impl Survey {
    fn outlook(&self, view: &mut Candidates<'_>) -> Outlook {
        let Self { softmax, tail, .. } = self;
        let (head, best) = (view.head_mass(softmax), view.buffer.extent().best);
        let (sure, mut doubt) = (tail.mass.saturating_sub(tail.error), 0);
        if !view.buffer.is_complete() {
            doubt =
                tail.mass + tail.error - sure + most_below(softmax, self.floor, view.vocabulary());
        }
        let need = Need::new(self.share, head + sure, doubt);
        if need.least <= head {
            return Outlook { best, need: Some(need), guess: Guess::NONE };
        }
        let beyond_head = share_rounded_up(self.share, head + tail.mass).saturating_sub(head);
        let Some((gap, bin_mass)) = tail.reach(beyond_head) else {
            return Outlook { best, need: None, guess: Guess::NONE };
        };
        let centre = softmax.floor_at(gap);
        let last_weight = softmax.depth_and_weight(centre).1;
        // About a third of a bufferful on each side, but no more than the profile's bin.
        let bins = 0.36 * view.buffer.capacity().min(64) as f32 * last_weight as f32 / bin_mass;
        let step = BIN_NATS * unrank(rank(bins).min(rank(1.0))) / softmax.scale();
        Outlook { best, need: None, guess: Guess::around(centre, step) }
    }
}

fn survey(view: &mut Candidates<'_>, share: u64) -> Result<Key, Empty> {
    let Outlook { best, need, guess } = look_out(view, share)?;
    view.standing.best = best;
    let softmax = view.softmax()?;
    if need.is_none() {
        // The exact mass is added up in the search's own pass.
        let weightless = softmax.floor_at(Softmax::WEIGHTLESS);
        let floor = unrank(rank(weightless).min(rank(guess.low)));
        let found = view.narrow_down(None, Some(&softmax), Goal::Share { share, floor }, &guess);
        return Ok(found.map_or(Key::LOWEST, |found| found.key));
    }
    Ok(view.reach(share, &softmax, need, &guess))
}

/// Not inlined, so that the profile is off the stack during the search.
#[inline(never)]
fn look_out(view: &mut Candidates<'_>, share: u64) -> Result<Outlook, Empty> {
    let softmax = Softmax::new(f32::MIN, view.scale());
    let least_gap = negligible_gap(view.vocabulary(), UNSEEN_BITS);
    let mut survey = Survey {
        share,
        softmax,
        least_gap,
        floor: f32::MIN,
        is_begun: false,
        tail: Tail { mass: 0, error: 0, profile: [0; BINS], offset: 0 },
        answer: Outlook { best: UNKNOWN, need: None, guess: Guess::NONE },
    };
    view.ask(&mut survey);
    Some(survey.answer).filter(|outlook| outlook.best != UNKNOWN).ok_or(Empty)
}
