//! Questions about the best few candidates, which the buffer answers.

use super::question::Question;
use super::{Candidates, Empty, Next, Run, Scan, UNKNOWN, Visit};
use crate::kernel::{Key, ROOMY};

/// How many times a floor is guessed from block maxima, each time for more tokens.
const GUESSES: u8 = 3;

/// Makes the buffer hold at least the best `least` candidates, or all that it can.
#[derive(Clone, Copy)]
pub(super) struct Head {
    least: usize,
    /// How many to load, if any must be.
    want: usize,
    /// How many the next guess is for.
    hoped: usize,
    attempts: u8,
    /// How many the scan in hand may keep.
    limit: usize,
    pub answer: Extent,
}

/// What the buffer holds.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub len: usize,
    pub best: Key,
    pub worst: Key,
}

impl Extent {
    pub const NOTHING: Self = Self { len: 0, best: UNKNOWN, worst: Key::HIGHEST };
}

impl Question for Head {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        view.buffer.finish();
        if view.buffer.len() >= self.least || view.buffer.is_complete() || self.attempts > GUESSES {
            self.answer = view.buffer.extent();
            return None;
        }
        // The guess is for raw logits, so it can fall short when edits lower the best of them.
        let guess = view.scanner.guess_floor(self.hoped).filter(|_| self.attempts < GUESSES);
        // Room for what the guess lets through spares the heap.
        (self.limit, self.attempts) = match guess {
            Some(_) => (view.buffer.capacity().min(2 * self.hoped + 64), self.attempts + 1),
            None => (self.want, GUESSES + 1),
        };
        self.hoped *= if self.want == 1 { 8 } else { 2 };
        let floor = guess.unwrap_or(f32::MIN);
        view.buffer.begin(floor);
        Some(Scan::of_source(0..view.vocabulary(), floor))
    }
}

impl Visit for Head {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        let Run { ids, scores, buffer, .. } = run;
        if ROOMY && buffer.as_mut().is_some_and(|buffer| buffer.append(ids, scores, self.limit)) {
            Next::Continue
        } else {
            run.offer_all(self.limit)
        }
    }
}

impl Candidates<'_> {
    pub(crate) fn best_key(&mut self) -> Result<Key, Empty> {
        if self.standing.best == UNKNOWN {
            self.load_head(1, self.worth_loading(1));
        }
        Some(self.standing.best).filter(|&best| best != UNKNOWN).ok_or(Empty)
    }

    /// The best candidate, when nothing more will be asked.
    pub(crate) fn winner(&mut self) -> Result<Key, Empty> {
        self.load_head(1, 1);
        self.best_key()
    }

    /// Whether there are two candidates or more.
    pub(crate) fn has_several(&mut self) -> bool {
        let len = self.load_head(2, self.worth_loading(2)).len;
        len >= 2 || self.buffer.capacity() < 2 && self.bound_of_best(2).is_some()
    }

    /// A bound that keeps just the best `n`, unless there are fewer.
    pub(super) fn bound_of_best(&mut self, n: usize) -> Option<Key> {
        let fits = n <= self.buffer.capacity();
        if n > self.vocabulary() && !fits {
            return None;
        }
        let head =
            if fits { self.load_head(n, n) } else { self.load_head(1, self.worth_loading(1)) };
        match head.len {
            0 => None,
            _ if n == 1 => Some(head.best),
            len if len == n => Some(head.worst),
            _ => self.end_of_count(n),
        }
    }

    /// How many to load when `needed` would do for now. A pass over a stream recomputes the
    /// model's output layer, so it keeps all that it can; and vectors copy a small row at once.
    pub(super) fn worth_loading(&self, needed: usize) -> usize {
        let is_small = ROOMY && self.vocabulary() <= self.buffer.capacity();
        if is_small || self.is_streamed() { usize::MAX } else { needed }
    }

    /// Loads the best `want` candidates, or all that fit, unless the buffer has `least` already.
    pub(super) fn load_head(&mut self, least: usize, want: usize) -> Extent {
        let want = want.min(self.buffer.capacity());
        let (least, answer) = (least.min(want), Extent::NOTHING);
        let mut head = Head { least, want, hoped: want, attempts: 0, limit: 0, answer };
        self.ask(&mut head);
        self.standing.best = head.answer.best;
        head.answer
    }

    /// After a cut: copies the survivors into the buffer if they fit. A stream is left alone,
    /// because a failed attempt would waste a pass, and loading its head finds out anyway.
    pub(super) fn gather(&mut self) {
        if self.buffer.is_complete() || self.is_streamed() {
            return;
        }
        self.buffer.begin(f32::MIN);
        let everything = Scan::of_source(0..self.vocabulary(), f32::MIN);
        self.show(everything, &mut |Run { ids, scores, buffer, .. }: &mut Run<'_, '_>| {
            let Some(buffer) = buffer else { return Next::Stop };
            if buffer.append(ids, scores, buffer.capacity()) {
                return Next::Continue;
            }
            buffer.unload();
            Next::Stop
        });
    }
}
