//! Minimal deterministic automata over code points. Equal languages have equal automata.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hash;

use super::chars::{Chars, END};
use crate::budget::Budget;
use crate::collections::Set;
use crate::error::Outcome;

/// What a state costs to find, minimise and keep, in steps of the budget.
const STATE_COST: usize = 16;

/// The edges cover every code point: each runs from its own to the next one's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State<T = u32> {
    pub is_final: bool,
    pub edges: Vec<(u32, T)>,
}

impl<T: PartialEq> State<T> {
    pub fn new(is_final: bool) -> Self {
        Self { is_final, edges: Vec::new() }
    }

    /// Leads from `start` on to `target`. No earlier call had a higher start.
    pub fn lead(&mut self, start: u32, target: T) {
        self.edges.pop_if(|edge| edge.0 == start);
        if start < END && self.edges.last().is_none_or(|edge| edge.1 != target) {
            self.edges.push((start, target));
        }
    }
}

/// State 0 is the start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dfa {
    pub states: Vec<State>,
}

impl Dfa {
    /// Every text, or none.
    pub fn constant(is_final: bool) -> Self {
        Self { states: vec![State { is_final, edges: vec![(0, 0)] }] }
    }

    /// The automaton of all that `describe` leads to from `start`, if that is at most `limit` states.
    pub fn explore<T: Hash + Eq>(
        start: T,
        limit: usize,
        budget: &Budget,
        mut describe: impl FnMut(&T) -> Outcome<State<T>>,
    ) -> Outcome<Self> {
        let (mut known, mut states) = (Set::default(), Vec::new());
        known.insert(start);
        while let Some(next) = known.get_index(states.len()) {
            let State { is_final, edges } = describe(next)?;
            budget.spend(STATE_COST + edges.len())?;
            let number = |(start, target)| (start, known.insert_full(target).0 as u32);
            states.push(State { is_final, edges: edges.into_iter().map(number).collect() });
            if known.len() > limit {
                return Err(Budget::exceeded());
            }
        }
        Self { states }.minimal(budget)
    }

    /// Exactly these texts.
    pub fn of_words(words: &mut [&str], budget: &Budget) -> Outcome<Self> {
        words.sort_unstable();
        // A state is the run of words that share their first `depth` bytes.
        const DEAD: [usize; 3] = [0; 3];
        Self::explore([0, words.len(), 0], usize::MAX, budget, |&[mut first, end, depth]| {
            let mut state = State::new(first < end && words[first].len() == depth);
            state.lead(0, DEAD);
            let next = |word: &str| word[depth..].chars().next();
            for run in words[first..end].chunk_by(|a, b| next(a) == next(b)) {
                if let Some(c) = next(run[0]) {
                    state.lead(c.into(), [first, first + run.len(), depth + c.len_utf8()]);
                    state.lead(u32::from(c) + 1, DEAD);
                }
                first += run.len();
            }
            Ok(state)
        })
    }

    /// The texts of `min` to `max` characters.
    pub fn of_lengths(min: u32, max: Option<u32>, budget: &Budget) -> Outcome<Self> {
        let last = max.map_or(min, |max| max.saturating_add(1));
        Self::explore([0; 3], usize::MAX, budget, |&[length, _, _]: &[usize; 3]| {
            let is_final = (min..=max.unwrap_or(u32::MAX)).contains(&(length as u32));
            Ok(State { is_final, edges: vec![(0, [(length + 1).min(last as usize), 0, 0])] })
        })
    }

    /// The texts that end in one of `chars`.
    pub fn ending_in(chars: &Chars) -> Self {
        let state = |is_final| {
            let mut state = State::new(is_final);
            state.lead(0, 0);
            chars.edges().iter().for_each(|&edge| state.lead(edge, chars.contains(edge).into()));
            state
        };
        Self { states: vec![state(false), state(true)] }
    }

    pub fn complement(mut self) -> Self {
        self.states.iter_mut().for_each(|state| state.is_final ^= true);
        self
    }

    pub fn and(&self, other: &Self, budget: &Budget) -> Outcome<Self> {
        const DEAD: [usize; 3] = [0, 0, 1];
        Self::explore([0; 3], usize::MAX, budget, |&pair @ [ours, theirs, _]| {
            if pair == DEAD {
                return Ok(State { is_final: false, edges: vec![(0, DEAD)] });
            }
            let (ours, theirs) = (&self.states[ours], &other.states[theirs]);
            let mut state = State::new(ours.is_final && theirs.is_final);
            let mut starts: Vec<_> =
                ours.edges.iter().chain(&theirs.edges).map(|it| it.0).collect();
            starts.sort_unstable();
            for start in starts {
                let (ours, theirs) = (ours.after(start), theirs.after(start));
                let is_dead =
                    self.verdict(ours) == Some(false) || other.verdict(theirs) == Some(false);
                state.lead(start, if is_dead { DEAD } else { [ours as usize, theirs as usize, 0] });
            }
            Ok(state)
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        let after = |state: u32, c: char| self.states[state as usize].after(c.into());
        self.states[text.chars().fold(0, after) as usize].is_final
    }

    /// Whether the text matches, if nothing that follows this state can change that.
    pub fn verdict(&self, state: u32) -> Option<bool> {
        let State { is_final, edges } = &self.states[state as usize];
        (edges[..] == [(0, state)]).then_some(*is_final)
    }

    /// The states that follow `state` and can still match, each with the characters that lead there.
    pub fn successors(&self, state: u32) -> Vec<(u32, Chars)> {
        let edges = &self.states[state as usize].edges;
        let mut groups: Vec<(u32, Chars)> = Vec::new();
        for (index, &(start, target)) in edges.iter().enumerate() {
            let end = edges.get(index + 1).map_or(END, |next| next.0);
            match groups.iter_mut().find(|group| group.0 == target) {
                Some(group) => group.1.push(start, end),
                None if self.verdict(target) == Some(false) => {}
                None => groups.push((target, Chars::range(start, end - 1))),
            }
        }
        groups
    }

    /// Moore's refinement. Starting from distances lets a long chain settle in one round.
    fn minimal(self, budget: &Budget) -> Outcome<Self> {
        let (mut classes, mut count) = (self.distances(), 0);
        loop {
            let mut signatures = Set::default();
            let mut refined = Vec::with_capacity(classes.len());
            for (state, &class) in self.states.iter().zip(&classes) {
                budget.spend(state.edges.len())?;
                let mut signature = State::new(state.is_final);
                state
                    .edges
                    .iter()
                    .for_each(|&(start, to)| signature.lead(start, classes[to as usize]));
                refined.push(signatures.insert_full((class, signature)).0 as u32);
            }
            // States were found breadth first, so classes are numbered that way too.
            if signatures.len() == count {
                return Ok(Self { states: signatures.into_iter().map(|it| it.1).collect() });
            }
            (classes, count) = (refined, signatures.len());
        }
    }

    /// From each state, the length of the shortest text to a state that differs from it in being
    /// final, and whether it is final.
    fn distances(&self) -> Vec<u32> {
        let mut sources = vec![Vec::new(); self.states.len()];
        let mut distances: Vec<_> = self.states.iter().map(|it| u32::from(it.is_final)).collect();
        let mut queue = Vec::new();
        for (source, state) in self.states.iter().enumerate() {
            state.edges.iter().for_each(|edge| sources[edge.1 as usize].push(source));
            if state.edges.iter().any(|it| self.states[it.1 as usize].is_final != state.is_final) {
                distances[source] += 2;
                queue.push(source);
            }
        }
        let mut done = 0;
        while let Some(&state) = queue.get(done) {
            for &source in &sources[state] {
                if distances[source] < 2 {
                    distances[source] = distances[state] + 2;
                    queue.push(source);
                }
            }
            done += 1;
        }
        distances
    }
}

impl State {
    pub fn after(&self, code: u32) -> u32 {
        self.edges[self.edges.partition_point(|edge| edge.0 <= code) - 1].1
    }
}
