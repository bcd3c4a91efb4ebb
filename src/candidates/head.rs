//! Questions about the best few candidates, which the buffer answers.

use super::{Candidates, Empty, Next, Search, UNKNOWN, Visit};
use crate::kernel::{Key, ROOMY};

/// How many times a floor is guessed from block maxima, each time for more tokens.
const GUESSES: usize = 3;

impl Candidates<'_> {
    pub(crate) fn best_key(&mut self) -> Result<Key, Empty> {
        if self.best == UNKNOWN {
            if self.buffer.len() == 0 {
                self.load_head(self.worth_loading(1));
            }
            self.best = self.buffer.extremes().ok_or(Empty)?.1;
        }
        Ok(self.best)
    }

    /// A bound that keeps just the best `n`, unless there are fewer. For 1, it is the best key.
    pub(crate) fn bound_of_best(&mut self, n: usize) -> Option<Key> {
        if n > self.scanner.vocabulary {
            return None;
        }
        self.load_head(if n <= self.buffer.capacity() { n } else { self.worth_loading(1) });
        if n == 1 {
            return self.best_key().ok();
        }
        if self.buffer.len() == n {
            return self.buffer.extremes().map(|(worst, _)| worst);
        }
        self.boundary(&mut Search::count(n))
    }

    /// How many to load when `needed` would do for now. A pass over a stream recomputes the
    /// model's output layer, so it keeps all that it can.
    #[inline(never)]
    pub(crate) fn worth_loading(&self, needed: usize) -> usize {
        let is_small = self.scanner.vocabulary <= self.buffer.capacity();
        if is_small || self.scanner.source().is_streamed() { usize::MAX } else { needed }
    }

    /// Makes the buffer hold at least the best `want` candidates, or all that it can.
    pub(crate) fn load_head(&mut self, want: usize) {
        let want = want.min(self.buffer.capacity());
        // The guess is for raw logits, so it can fall short when edits lower the best of them.
        let mut hoped = want;
        for attempt in 0..=GUESSES {
            if self.buffer.len() >= want || self.buffer.is_complete() {
                return;
            }
            match self.scanner.guess_floor(hoped).filter(|_| attempt < GUESSES) {
                // Room for what the guess lets through spares the heap.
                Some(floor) => self.fill(floor, Key::HIGHEST, 2 * hoped + 64, false),
                None => return self.fill(f32::MIN, Key::HIGHEST, want, false),
            }
            hoped = if want == 1 { hoped * 8 } else { hoped * 2 };
        }
    }

    /// One scan for the best `limit` candidates between `floor` and `ceiling`. With `all_or_none`
    /// it gives up as soon as they are more.
    pub(super) fn fill(&mut self, floor: f32, ceiling: Key, limit: usize, all_or_none: bool) {
        let (buffer, everything) = (&mut self.buffer, 0..self.scanner.vocabulary);
        let (limit, mut gave_up) = (limit.min(buffer.capacity()), false);
        buffer.begin(floor);
        self.scanner.scan(everything, floor, |ids, scores| {
            gave_up = all_or_none && buffer.len() + ids.len() > limit;
            if gave_up {
                return Next::Stop;
            }
            if !(ROOMY && ceiling == Key::HIGHEST && buffer.append(ids, scores, limit)) {
                for (&id, &score) in ids.iter().zip(scores) {
                    if Key::new(score, id) <= ceiling {
                        buffer.offer(id, score, limit);
                    }
                }
            }
            buffer.entry_floor().map_or(Next::Continue, Next::Raise)
        });
        if gave_up { buffer.unload() } else { buffer.finish() }
    }

    /// After a cut: copies the survivors into the buffer if they fit. A stream is left alone,
    /// because a failed attempt would waste a pass, and loading its head finds out anyway.
    pub(crate) fn gather(&mut self) {
        if !self.buffer.is_complete() && !self.scanner.source().is_streamed() {
            self.fill(f32::MIN, Key::HIGHEST, usize::MAX, true);
        }
    }

    /// Shows `visit` up to `limit` candidates, best first, while it returns true. This takes a
    /// scan for each bufferful.
    #[inline(always)]
    pub(crate) fn each_sorted(&mut self, limit: usize, mut visit: impl FnMut(u32, f32) -> bool) {
        self.sorted_pages(limit, &mut |ids: &[u32], scores: &[f32]| {
            let wants_more = ids.iter().zip(scores).all(|(&id, &score)| visit(id, score));
            if wants_more { Next::Continue } else { Next::Stop }
        });
    }

    fn sorted_pages(&mut self, limit: usize, visitor: &mut dyn Visit) {
        let mut left = limit.min(self.scanner.vocabulary);
        self.load_head(self.worth_loading(left));
        let mut is_head = true;
        loop {
            self.buffer.sort_by_key();
            let mut page = self.buffer.entries();
            page.truncate(page.len().min(left));
            left -= page.len();
            let last = page.get(page.len().wrapping_sub(1));
            match (visitor.visit(page.ids, page.scores), last) {
                (Next::Continue, Some((id, score))) if left > 0 && !self.buffer.is_complete() => {
                    self.fill(f32::MIN, Key::new(score, id).previous(), left, false);
                    is_head = false;
                }
                _ if is_head => return self.buffer.sort_by_id(),
                _ => return self.buffer.unload(),
            }
        }
    }
}
