//! Questions about the best few candidates, which the buffer answers.

use super::{Candidates, Empty, Goal, Next, Order};
use crate::kernel::Key;

/// How many times a floor is guessed from block maxima, each time for more tokens.
const GUESSES: usize = 3;

impl Candidates<'_> {
    pub(crate) fn best_key(&mut self) -> Result<Key, Empty> {
        if self.best.is_none() {
            if self.buffer.len() == 0 {
                self.load_head(self.worth_loading(1));
            }
            self.best = self.buffer.keys().max();
        }
        self.best.ok_or(Empty)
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
            return self.buffer.keys().min();
        }
        self.boundary(&Order::BY_SCORE, Goal::Count(n))
    }

    /// How many to load when `needed` would do for now. A pass over a stream recomputes the
    /// model's output layer, so it keeps all that it can.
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
                Some(floor) => self.fill(floor, Key::HIGHEST, 2 * hoped + 64),
                None => return self.fill(f32::MIN, Key::HIGHEST, want),
            }
            hoped = if want == 1 { hoped * 8 } else { hoped * 2 };
        }
    }

    /// One scan for the best `limit` candidates between `floor` and `ceiling`.
    fn fill(&mut self, floor: f32, ceiling: Key, limit: usize) {
        let (buffer, everything) = (&mut self.buffer, 0..self.scanner.vocabulary);
        let limit = limit.min(buffer.capacity());
        buffer.begin(floor);
        self.scanner.scan(everything, floor, &mut |ids, scores| {
            if ceiling < Key::HIGHEST || !buffer.append(ids, scores, limit) {
                for (&id, &score) in ids.iter().zip(scores) {
                    if Key::new(score, id) <= ceiling {
                        buffer.offer(id, score, limit);
                    }
                }
            }
            buffer.entry_floor().map_or(Next::Continue, Next::Raise)
        });
        buffer.finish();
    }

    /// After a cut: copies the survivors into the buffer if they fit. A stream is left alone,
    /// because a failed attempt would waste a pass, and loading its head finds out anyway.
    pub(crate) fn gather(&mut self) {
        if self.buffer.is_complete() || self.scanner.source().is_streamed() {
            return;
        }
        let (buffer, mut fits) = (&mut self.buffer, true);
        buffer.begin(f32::MIN);
        self.scanner.scan(0..self.scanner.vocabulary, f32::MIN, &mut |ids, scores| {
            fits = buffer.append(ids, scores, buffer.capacity());
            if fits { Next::Continue } else { Next::Stop }
        });
        if !fits {
            buffer.unload();
        }
    }

    /// Shows `visit` up to `limit` candidates, best first, while it returns true. This takes a
    /// scan for each bufferful.
    pub(crate) fn each_sorted(&mut self, limit: usize, visit: &mut dyn FnMut(u32, f32) -> bool) {
        let mut left = limit.min(self.scanner.vocabulary);
        self.load_head(self.worth_loading(left));
        let mut is_head = true;
        loop {
            self.buffer.sort_by_key();
            let mut page = self.buffer.keys().take(left);
            let wants_more = page.all(|key| visit(key.id(), key.score()));
            drop(page);
            left = left.saturating_sub(self.buffer.len());
            match self.buffer.keys().last() {
                Some(last) if wants_more && left > 0 && !self.buffer.is_complete() => {
                    self.fill(f32::MIN, last.previous(), left);
                    is_head = false;
                }
                _ if is_head => return self.buffer.sort_by_id(),
                _ => return self.buffer.unload(),
            }
        }
    }
}
