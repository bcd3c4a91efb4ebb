//! The threshold search: at which key does a count or a mass, summed from the top, reach a goal?
//!
//! Each round sorts the keys of a range into a histogram, and goes on with the bin in which the goal
//! is reached. It narrows by score until one is left, and then by id, so it always ends. A round
//! over the source also copies its candidates into the buffer; if they fit, it was the last pass.

use super::histogram::{Histogram, MOST_SPLITS, Ruler, Span};
use super::question::Question;
use super::{Candidates, Centre, Next, Run, Scan, Visit};
use crate::kernel::{Key, ROOMY, Softmax, is_live, rank, unrank};
use crate::random::share_rounded_up;

/// How far down a histogram's bins reach when nothing else bounds them.
const DEFAULT_WIDTH: f32 = 24.0;
/// The most rounds whose span may miss the answer.
const MOST_GUESSES: u32 = 5;

/// A way to find where the best candidates reach a need: in mass if there is a softmax, and
/// otherwise in number. A chain names its own, so that a [lean](crate::Chain::make_lean) one links
/// no histograms.
pub(crate) type FindBoundary =
    fn(&mut Candidates<'_>, Option<&Softmax>, u64, &Guess) -> Option<Boundary>;

pub(crate) const HISTOGRAMS: FindBoundary =
    |view, softmax, need, guess| view.narrow_down(None, softmax, Goal::Amount(need), guess);

#[derive(Clone, Copy)]
pub(super) enum Goal {
    Amount(u64),
    /// This share of the whole mass, on the scale of draws. The first round adds the mass up, from
    /// a floor that is below the guess too.
    Share {
        share: u64,
        floor: f32,
    },
}

/// Where the answer is likely to be. A wrong guess only costs rounds.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub low: f32,
    /// The rank from which the goal is summed.
    high: u32,
    /// How much lower to look next, if the answer is below `low`.
    descent: f32,
    /// If it is known more closely.
    ruler: Option<Ruler>,
}

impl Guess {
    pub const NONE: Self = Self::above(f32::MIN);

    pub const fn above(low: f32) -> Self {
        Self { low, high: u32::MAX, descent: f32::INFINITY, ruler: None }
    }

    /// For a source that is cheap to read again: a little below `score`, and then ever lower.
    pub fn below(score: f32, descent: f32) -> Self {
        Self { descent, ..Self::above(lowered(score, descent)) }
    }

    /// For a goal that counts only the candidates below `floor`.
    pub fn leaving_out(self, floor: f32) -> Self {
        Self { high: rank(floor) - 1, ..self }
    }

    /// The buffer should hold the candidates within `step` of `centre`.
    pub fn around(centre: f32, step: f32) -> Self {
        let (ruler, low) = Ruler::around(centre, step);
        if is_live(low) && rank(step) > rank(0.0) {
            Self { ruler: Some(ruler), ..Self::above(low) }
        } else {
            Self::NONE
        }
    }
}

fn lowered(score: f32, descent: f32) -> f32 {
    let lowered = score - descent;
    if is_live(lowered) { lowered } else { f32::MIN }
}

/// Where the running sum first reaches the goal.
#[derive(Clone, Copy)]
pub(crate) struct Boundary {
    /// The key of the last candidate needed, or one between it and the next.
    pub key: Key,
    /// By how much the sum exceeds the goal there.
    pub spare: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Search {
    histogram: Histogram,
    goal: Goal,
    /// The mass that the first round has seen, for a share.
    total: u64,
    descent: f32,
    /// Whether the answer is known to lie in the span.
    is_found: bool,
    reads: Place,
    rounds: u32,
    pub answer: Option<Boundary>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Source,
    /// The buffer, which holds the best candidates.
    Head,
    /// The buffer, which holds just those that an earlier round copied.
    Copies,
}

impl Question for Search {
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        if self.rounds > 0 && !self.narrow(view) || self.rounds > MOST_GUESSES + 1 + MOST_SPLITS {
            if self.reads != Place::Head {
                view.buffer.unload();
            }
            return None;
        }
        self.rounds += 1;
        if self.reads != Place::Source {
            return Some(Scan::OF_BUFFER);
        }
        view.buffer.unload();
        let floor = match self.goal {
            Goal::Share { floor, .. } => floor,
            Goal::Amount(_) => self.histogram.floor(),
        };
        Some(Scan::of_source(0..view.vocabulary(), floor))
    }
}

impl Visit for Search {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        if let (Goal::Share { .. }, Some(softmax)) = (self.goal, &self.histogram.softmax) {
            self.total += run.context.kernel.mass(softmax, run.scores);
        }
        self.histogram.add(run);
        Next::Continue
    }
}

impl Search {
    /// Takes in a round, and returns whether another is needed.
    fn narrow(&mut self, view: &Candidates<'_>) -> bool {
        let histogram = &mut self.histogram;
        let mut need = match self.goal {
            Goal::Amount(need) => need,
            Goal::Share { share, .. } => share_rounded_up(share, self.total),
        };
        need = need.max(1);
        let Span { low: guessed, .. } = histogram.span;
        let bin = histogram.narrow(&mut need);
        self.goal = Goal::Amount(need);
        let Some(bin) = bin else {
            // Each descent is half as long again, and the last guess is no guess.
            self.descent *= 1.5;
            let (top, mut low, mut width) = (unrank(guessed), f32::MIN, DEFAULT_WIDTH);
            if self.rounds < MOST_GUESSES
                && rank(lowered(top, self.descent)) < guessed
                && self.descent.is_finite()
            {
                (low, width) = (lowered(top, self.descent), self.descent);
            }
            histogram.spread(rank(low), guessed.wrapping_sub(1), Ruler::below(top, width));
            return rank(low) < guessed && !self.is_found;
        };
        self.is_found = true;
        let lowest = histogram.span.lowest();
        if bin.count == 1 || histogram.softmax.is_none() && bin.count as u64 == need {
            // Tokens outside the head may tie with its worst, and were not counted.
            let held = if self.reads == Place::Head { view.buffer.lowest_held() } else { lowest };
            self.answer = Some(Boundary { key: lowest.max(held), spare: bin.sum - need });
            return false;
        }
        if bin.was_copied && self.reads == Place::Source {
            self.reads = Place::Copies;
        }
        if histogram.span.low == histogram.span.high {
            let last_id = view.vocabulary().wrapping_sub(1) as u32;
            histogram.span = Span { tie: Some(lowest.rank()), low: !last_id, high: !0 };
        }
        true
    }
}

impl Candidates<'_> {
    /// The bound that keeps the best `count`, unless there are fewer.
    pub(super) fn end_of_count(&mut self, count: usize) -> Option<Key> {
        let mut guess = Guess::NONE;
        if self.context().kernel.is_vector()
            && self.buffer.len() < count
            && !self.buffer.is_complete()
        {
            // Past as many as there are blocks, the lowest floor that they give is still a start.
            let guesses = [count, 384, 192].into_iter().filter(|&want| want <= count);
            let mut floors = guesses.filter_map(|want| self.scanner.guess_floor(want));
            guess = floors.next().map_or(guess, Guess::above);
        }
        (self.context().search)(self, None, count as u64, &guess).map(|found| found.key)
    }

    pub(super) fn end_of_mass(
        &mut self,
        softmax: &Softmax,
        need: u64,
        guess: &Guess,
    ) -> Option<Boundary> {
        (self.context().search)(self, Some(softmax), need, guess)
    }

    /// The key, by nearness to `centre`, at which the nearest candidates reach `need`: in mass if
    /// there is a softmax, and otherwise in number. It is likely to be no lower than `low`.
    pub(crate) fn end_of_nearest(
        &mut self,
        centre: &Centre,
        softmax: Option<&Softmax>,
        need: u64,
        low: f32,
    ) -> Option<Key> {
        let guess = Guess::above(low);
        self.narrow_down(Some(centre), softmax, Goal::Amount(need), &guess).map(|found| found.key)
    }

    pub(super) fn narrow_down(
        &mut self,
        centre: Option<&Centre>,
        softmax: Option<&Softmax>,
        goal: Goal,
        guess: &Guess,
    ) -> Option<Boundary> {
        let high = if centre.is_some() { 0.0 } else { self.best_key().ok()?.score() };
        let is_from_top = !ROOMY || guess.high == u32::MAX;
        let high = if is_from_top { high } else { unrank(guess.high) };
        let (kernel, is_complete) = (self.context().kernel, self.buffer.is_complete());
        let head = self.buffer.entries().scores;
        let mut is_in_head = is_complete;
        if let (None, Goal::Amount(need), true) = (centre, goal, is_from_top) {
            is_in_head = is_complete
                || need.max(1) <= softmax.map_or(head.len() as u64, |each| kernel.mass(each, head));
            if is_in_head
                && self.notes.is_none()
                && let Some((floor, spare)) = kernel.split(head, softmax, need.max(1))
            {
                return Some(Boundary { key: Key::below_all(floor), spare });
            }
        }
        let mut search = Search {
            histogram: Histogram::new(centre.copied(), softmax.copied()),
            goal,
            total: 0,
            descent: guess.descent,
            is_found: false,
            reads: if is_in_head { Place::Head } else { Place::Source },
            rounds: 0,
            answer: None,
        };
        let Guess { low, ruler, .. } = if is_in_head { Guess::NONE } else { *guess };
        let width = if rank(low) > rank(f32::MIN) { high - low } else { DEFAULT_WIDTH };
        let ruler = ruler.unwrap_or(Ruler::below(high, width));
        search.histogram.spread(rank(low).min(rank(high)), rank(high), ruler);
        self.ask(&mut search);
        search.answer
    }
}
