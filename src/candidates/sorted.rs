//! The walk through the candidates from the best down.

use super::page::{AIM, Page};
use super::{Candidates, Next, Run, Scan};
use crate::kernel::{Key, ROOMY, THRIFTY};

/// From a row in memory, the buffer takes no more than this many: its heap is slower than a page.
const HEAD: usize = 64;

impl Candidates<'_> {
    /// Shows `visit` up to `limit` candidates, best first, while it returns true. This takes a
    /// scan for each bufferful.
    pub(crate) fn each_sorted(&mut self, limit: usize, mut visit: impl FnMut(u32, f32) -> bool) {
        self.sorted_pages(limit, &mut visit);
    }

    fn sorted_pages(&mut self, limit: usize, visit: &mut dyn FnMut(u32, f32) -> bool) {
        let mut left = limit.min(self.vocabulary());
        self.load_head(left.max(1), self.worth_loading(left.max(1)));
        let mut is_head = true;
        loop {
            self.buffer.sort_by_key();
            let mut page = self.buffer.entries();
            page.truncate(page.len().min(left));
            left -= page.len();
            let last = page.get(page.len().wrapping_sub(1));
            let wants_more = page.iter_mut().all(|(id, score)| visit(id, *score));
            match last {
                Some((id, score)) if wants_more && left > 0 && !self.buffer.is_complete() => {
                    self.load_page(Key::new(score, id), left.min(self.buffer.capacity()));
                    is_head = false;
                }
                _ if is_head => return self.buffer.sort_by_id(),
                _ => return self.buffer.unload(),
            }
        }
    }

    /// Puts the best `limit` candidates below `last` in the buffer.
    fn load_page(&mut self, last: Key, limit: usize) {
        self.buffer.begin(f32::MIN);
        let everything = Scan::of_source(0..self.vocabulary(), f32::MIN);
        self.show(everything, &mut |Run { ids, scores, buffer, .. }: &mut Run<'_, '_>| {
            let Some(buffer) = buffer else { return Next::Stop };
            for (&id, &score) in ids.iter().zip(*scores) {
                if Key::new(score, id) < last {
                    buffer.offer(id, score, limit);
                }
            }
            buffer.entry_floor().map_or(Next::Continue, Next::Raise)
        });
    }
}

/// Without ids, pages can be larger than the buffer.
impl Candidates<'_> {
    /// Shows `visit` up to `limit` scores, best first, while it returns true. Either zero may stand
    /// for the other.
    pub(crate) fn each_sorted_score(&mut self, limit: usize, mut visit: impl FnMut(f32) -> bool) {
        if ROOMY && !THRIFTY {
            self.head_then_pages(limit.min(self.vocabulary()), &mut visit);
        } else {
            self.each_sorted(limit, |_, score| visit(score));
        }
    }

    fn head_then_pages(&mut self, limit: usize, visit: &mut dyn FnMut(f32) -> bool) {
        let (capacity, is_streamed) = (self.buffer.capacity(), self.is_streamed());
        let head = match is_streamed {
            _ if limit <= 2 * capacity || self.is_gathered() => limit,
            true if capacity >= AIM => limit,
            true => capacity,
            false => capacity.min(HEAD),
        };
        let (mut top, mut tied, mut shown, mut wants_more) = (f32::INFINITY, 0, 0, true);
        self.each_sorted(head, |_, score| {
            (top, tied) = (score, if score == top { tied + 1 } else { 1 });
            (shown, wants_more) = (shown + 1, visit(score));
            wants_more
        });
        if wants_more && shown == head && head < limit {
            self.pages(top, tied, limit - head, visit);
        }
    }

    /// Goes on from the score `top`, which has been shown `tied` times. Not inlined, so that a walk
    /// that ends in the buffer does not take the page's 16 KB of stack.
    #[inline(never)]
    fn pages(
        &mut self,
        top: f32,
        tied: usize,
        mut left: usize,
        visit: &mut dyn FnMut(f32) -> bool,
    ) {
        let kernel = self.scanner.context.kernel;
        let mut page = Page::new(top, tied);
        loop {
            page.keep = left.min(AIM);
            if let Some(row) = self.scanner.untouched_row() {
                page.visit(kernel, row);
            } else {
                self.scan(page.floor, |_, scores| page.visit(kernel, scores));
            }
            page.sort();
            for score in page.scores() {
                left -= 1;
                if !visit(score) || left == 0 {
                    return;
                }
            }
            if page.floor == f32::MIN {
                return;
            }
            // A guess that falls short would cost a stream a pass.
            let guess = page.next_floor().filter(|_| !self.is_streamed());
            page.turn(guess.unwrap_or(f32::MIN));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use rand_core::{Rng, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::*;
    use crate::candidates::page::ROOM;
    use crate::kernel::is_live;
    use crate::{Chain, F32, Logits, Request, Sampler, Stream};

    const LEN: usize = if ROOMY { 3 * ROOM + 37 } else { 300 };
    const ODD: [f32; 8] =
        [f32::NAN, f32::NEG_INFINITY, f32::INFINITY, 0.0, -0.0, 1e-45, f32::MIN, f32::MAX];

    fn walk(request: Request<'_, impl Logits>, limit: usize) -> Vec<f32> {
        let mut sampler: Sampler<64> = Sampler::new(Chain::new().greedy(), 0).unwrap();
        let mut scores = Vec::new();
        let report = |_, candidates: &mut Candidates<'_>| {
            candidates.each_sorted_score(limit, |score| {
                scores.push(score);
                true
            })
        };
        sampler.sample_and(request, report).unwrap();
        scores
    }

    #[test]
    fn a_walk_gives_the_scores_that_a_sort_does() {
        let shapes: [fn(f32, u32) -> f32; 9] = [
            |_, word| word as f32 / 4e8 - 5.0,
            |_, word| -100.0 - libm::logf(word as f32 + 1.0),
            |_, word| f32::from_bits(word),
            |_, word| (word % 5) as f32,
            |_, word| (word % 90) as f32 * -1e-45,
            |at, word| *ODD.get(word as usize % 12).unwrap_or(&at),
            |at, _| at,
            |at, _| -libm::floorf(at / 63.0),
            |_, _| 7.0,
        ];
        let mut random = SplitMix64::seed_from_u64(1);
        for (nth, shape) in shapes.iter().enumerate() {
            let row: Vec<f32> = (0..LEN).map(|at| shape(at as f32, random.next_u32())).collect();
            let mut sorted: Vec<f32> =
                row.iter().copied().filter(|&score| is_live(score)).collect();
            sorted.sort_by(|a, b| b.total_cmp(a));
            for limit in [1, 128, 129, HEAD + AIM, HEAD + AIM + 1, HEAD + ROOM, LEN, usize::MAX] {
                let (mut read, mut tile) = (0, [0.0; 100]);
                let fill = |at: usize, tile: &mut [f32]| {
                    tile.copy_from_slice(&row[at..][..tile.len()]);
                    read += tile.len();
                };
                let walks = [
                    walk(Request::new(&row), limit),
                    walk(Request::new(&row).without_simd(), limit),
                    walk(Request::new(&row).mask(&|_| true), limit),
                    walk(Request::new(Stream::new(LEN, F32, &mut tile, fill)), limit),
                ];
                let expected = &sorted[..limit.min(sorted.len())];
                assert!(walks.iter().all(|walk| walk == expected), "shape {nth}, limit {limit}");
                let passes = 3 + expected.len() / if ROOMY { AIM } else { 64 };
                assert!(read <= passes * LEN, "shape {nth}, limit {limit}: {read} read");
            }
        }
    }
}
