//! Decides a whole group of tokens at once, by trying every text of its shape.
//!
//! That is cheap because the texts of one length lead to few states: inside a string, to one.

use super::arena::{DEAD, Full, State};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::vocabulary::group::{ASCII_TEXT, Alphabet, LONGEST_SHAPED, Shape};

/// A few distinct states.
#[derive(Clone, Copy, Default)]
struct Frontier {
    states: [State; 8],
    count: usize,
}

impl Frontier {
    fn of(state: State) -> Self {
        Self { states: [state; 8], count: 1 }
    }

    fn iter(&self) -> impl Iterator<Item = State> {
        self.states.iter().copied().take(self.count)
    }

    fn contains(&self, state: State) -> bool {
        self.iter().any(|held| held == state)
    }

    /// `None` if there are too many.
    fn insert(&mut self, state: State) -> Option<()> {
        if !self.contains(state) {
            *self.states.get_mut(self.count)? = state;
            self.count += 1;
        }
        Some(())
    }
}

/// What becomes of the texts so far when a character is added.
enum Outcome {
    AllTaken(Frontier),
    NoneTaken,
    /// It depends on the text, or there are too many states to tell.
    Mixed,
}

impl Automaton<'_> {
    /// `Some(n)` if exactly the texts of this shape with at most n characters are allowed from
    /// `state`. States may move.
    pub fn allowed_length(&mut self, state: State, shape: &Shape) -> Option<u32> {
        let mut frontier = Frontier::of(state);
        // The texts of this many characters and fewer are within the limit, and no others so far.
        let mut fitting = 0;
        for length in 0..LONGEST_SHAPED {
            let alphabet = if length == 0 { shape.first } else { shape.rest };
            let mut outcome = self.extend(&frontier, alphabet);
            if outcome.is_err() && frontier.count == 1 {
                frontier = Frontier::of(self.arena.collect(frontier.states[0]));
                outcome = self.extend(&frontier, alphabet);
            }
            match outcome.ok()? {
                Outcome::NoneTaken => break,
                Outcome::Mixed => return None,
                Outcome::AllTaken(next) => {
                    let fits = self.all_or_none_fit(&next)?;
                    if fits && fitting < length {
                        return None;
                    }
                    fitting += u32::from(fits);
                    if length > 0 && next.iter().all(|state| frontier.contains(state)) {
                        return Some(if fits { LONGEST_SHAPED } else { fitting });
                    }
                    frontier = next;
                }
            }
        }
        Some(fitting)
    }

    /// Whether all plain ASCII texts of any token's length are allowed, as they are where a pattern
    /// is searched for. They may lead to many more states than a frontier has. No state moves.
    pub fn allows_all_ascii(&mut self) -> bool {
        const MOST_STATES: usize = 64;
        let (mut seen, mut count, mut level) = ([self.position(); MOST_STATES], 1, 0..1);
        for _ in 0..LONGEST_SHAPED {
            for index in level.clone() {
                let from = Frontier::of(seen.get(index).copied().unwrap_or(DEAD));
                let Ok(Outcome::AllTaken(next)) = self.extend(&from, ASCII_TEXT) else {
                    return false;
                };
                if self.all_or_none_fit(&next) != Some(true) {
                    return false;
                }
                for state in next.iter() {
                    if seen.iter().take(count).all(|&it| it != state) {
                        let Some(place) = seen.get_mut(count) else { return false };
                        (*place, count) = (state, count + 1);
                    }
                }
            }
            level = level.end..count;
        }
        true
    }

    /// Whether every character of the alphabet leads from `state` back to it. No state moves.
    pub fn loops_over(&mut self, state: State, alphabet: Alphabet) -> bool {
        let outcome = self.extend(&Frontier::of(state), alphabet);
        matches!(outcome, Ok(Outcome::AllTaken(next)) if next.iter().all(|it| it == state))
    }

    fn all_or_none_fit(&mut self, frontier: &Frontier) -> Option<bool> {
        let mut answers = frontier.iter().map(|state| self.fits(Cursor::of(state)).ok());
        let first = answers.next()?;
        first.filter(|_| answers.all(|answer| answer == first))
    }

    fn extend(&mut self, frontier: &Frontier, alphabet: Alphabet) -> Result<Outcome, Full> {
        let (mut reached, mut refused) = (Frontier::default(), false);
        for pattern in alphabet {
            let mut partway = *frontier;
            for &(low, high) in *pattern {
                let before = core::mem::take(&mut partway);
                for state in before.iter() {
                    let mut previous = None;
                    for byte in low..high + 1 {
                        let class = Some(self.grammar.class_of(byte));
                        if class == core::mem::replace(&mut previous, class) {
                            continue;
                        }
                        match self.step(state, byte)? {
                            DEAD => refused = true,
                            target if partway.insert(target).is_some() => {}
                            _ => return Ok(Outcome::Mixed),
                        }
                    }
                }
            }
            let fits = partway.iter().all(|state| reached.insert(state).is_some());
            if !fits || (refused && reached.count > 0) {
                return Ok(Outcome::Mixed);
            }
        }
        Ok(if refused { Outcome::NoneTaken } else { Outcome::AllTaken(reached) })
    }
}
