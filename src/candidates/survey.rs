//! The one pass that a nucleus usually takes: it keeps the best candidates, bounds the mass of the
//! others, and notes how that mass is spread, in case the nucleus reaches into it.

use core::f32::consts::LN_2;

use super::question::Question;
use super::search::Window;
use super::{Candidates, Empty, Next, Run, Scan, UNKNOWN, Visit};
use crate::kernel::{HALVING_BITS, Key, ROOMY, Softmax, rank, unrank};
use crate::random::{share, share_rounded_up};

/// The profile's bins are 2^`BIN_SHIFT` steps of depth wide.
const BIN_SHIFT: u32 = HALVING_BITS - if ROOMY { 4 } else { 2 };
const BINS: usize = (if ROOMY { 24 } else { 18 }) << (HALVING_BITS - BIN_SHIFT);
const BIN_NATS: f32 = LN_2 / (1 << (HALVING_BITS - BIN_SHIFT)) as f32;
/// The low bits of a weight that the profile drops, to fit 32 bits.
const COARSE: u32 = 6;
const CHUNK: usize = if ROOMY { 64 } else { 8 };
/// A weight, or a product of two, is right to within this power of a half, and one unit.
const SURE_BITS: u32 = 14;

/// Reading a row in memory again is cheap, so its head is no larger or deeper than most nuclei.
const LIKELY_NUCLEUS: usize = 48;
const LIKELY_GAP: f32 = -6.0;

#[derive(Clone, Copy)]
pub(super) struct Survey {
    share: u64,
    /// Its maximum is the best score so far.
    softmax: Softmax,
    /// Scores below this gap are not weighed.
    least_gap: f32,
    /// The score at that gap.
    floor: f32,
    /// The most candidates in the head.
    limit: usize,
    is_begun: bool,
    tail: Tail,
    pub answer: Outlook,
}

/// What a survey says of the nucleus.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    best: Key,
    /// Bounds on its mass, if they are likely to decide where it ends.
    pub need: Option<(u64, u64)>,
    pub window: Window,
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
        view.buffer.begin(if view.is_streamed() {
            f32::MIN
        } else {
            self.softmax.floor_at(LIKELY_GAP)
        });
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
                let lost = offers.filter_map(|(&id, &score)| buffer.offer(id, score, self.limit));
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
        let (kernel, best) = (view.context().kernel, view.buffer.extent().best);
        let head = kernel.mass(softmax, view.buffer.entries().scores);
        let unseen = u64::from(softmax.depth_and_weight(unrank(rank(self.floor) - 1)).1);
        let unseen = (unseen + (unseen >> SURE_BITS) + 1) * view.vocabulary() as u64;
        let (error, unseen) = if view.buffer.is_complete() { (0, 0) } else { (tail.error, unseen) };
        let need = |mass| share_rounded_up(self.share, mass).max(1);
        let least = need(head + tail.mass.saturating_sub(error));
        let most = need(head + tail.mass + error + unseen);
        let mut outlook = Outlook { best, need: Some((least, most)), window: Window::UNKNOWN };
        if least <= head {
            return outlook;
        }
        let mut last_weight = 0;
        if let Some((gap, bin_mass)) = tail.reach(need(head + tail.mass) - head) {
            let centre = softmax.floor_at(gap);
            last_weight = softmax.depth_and_weight(centre).1;
            // About a third of a bufferful on each side, but no more than the profile's bin.
            let bins = 0.36 * view.buffer.capacity().min(64) as f32 * last_weight as f32 / bin_mass;
            let step = BIN_NATS * unrank(rank(bins).min(rank(1.0))) / softmax.scale();
            outlook.window = Window::around(centre, step);
        }
        // A stream adds up its exact mass in the search's own pass.
        if view.is_streamed() || most - least > u64::from(last_weight / 2) {
            outlook.need = None;
        }
        outlook
    }
}

impl Candidates<'_> {
    /// `share` is the nucleus's part of the mass, on the scale of draws.
    pub(super) fn survey(&mut self, share: u64) -> Result<Outlook, Empty> {
        // Together, the tokens that are not weighed have no more than this power of a half of the
        // best one's weight. A stream pays more for a second pass than for weighing.
        let (softmax, limit, unseen_bits) = match self.is_streamed() {
            true => (Softmax::new(f32::MIN, self.scale()), usize::MAX, 14),
            false => (self.softmax()?, LIKELY_NUCLEUS, 8),
        };
        let size_bits = u32::BITS - ((self.vocabulary() as u32 - 1) | 1).leading_zeros();
        let least_gap = (size_bits + unseen_bits).min(32) as f32 * -LN_2;
        let mut survey = Survey {
            share,
            softmax,
            least_gap,
            floor: softmax.floor_at(least_gap),
            limit: limit.min(self.buffer.capacity()),
            is_begun: false,
            tail: Tail { mass: 0, error: 0, profile: [0; BINS], offset: 0 },
            answer: Outlook { best: UNKNOWN, need: None, window: Window::UNKNOWN },
        };
        self.ask(&mut survey);
        self.standing.best = survey.answer.best;
        if survey.answer.best == UNKNOWN { Err(Empty) } else { Ok(survey.answer) }
    }
}
