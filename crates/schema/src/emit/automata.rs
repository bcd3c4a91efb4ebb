//! Texts that an automaton matches, within bounds on their length.

use alloc::vec;
use alloc::vec::Vec;

use super::Emitter;
use super::loops::Loops;
use super::spelling::{PLAIN, Spelling};
use crate::collections::{Map, Set};
use crate::error::{Departure, Outcome};
use crate::graph::Expr;
use crate::reduce::shape::{Count, Strings};
use crate::text::chars::Chars;
use crate::text::dfa::Dfa;

/// To bound a length, states are copied for each count. Past this many edges, the bound is lowered.
const MAX_COUNTED_EDGES: usize = 2500;
/// A set with more ranges is cheaper as a shared class than as edges of each state that has it.
const MAX_RANGES_AS_EDGES: usize = 3;

pub type Successors = Vec<Vec<(u32, Chars)>>;

impl Emitter<'_> {
    pub(super) fn string(&mut self, rule: Strings) -> Outcome<Expr> {
        let inside = self.text(rule, Spelling::Json)?;
        Ok(self.graph.after("\"", inside))
    }

    pub fn text(&mut self, rule: Strings, spelling: Spelling) -> Outcome<Expr> {
        if !self.texts.contains_key(&(rule, spelling)) {
            let dfa = self.reducer.languages.dfa(rule.language).clone();
            let successors: Successors =
                (0..dfa.states.len() as u32).map(|it| dfa.successors(it)).collect();
            let length = self.affordable(&dfa, &successors, rule.length)?;
            let lowered = length.max.filter(|_| length != rule.length);
            let loops = lowered.and_then(|max| {
                Loops::within(&dfa, &successors, rule.length).filter(|it| it.rounds >= max)
            });
            let start = match loops {
                Some(loops) => self.bounded_loops(&loops, spelling),
                None => self.counted_states(&dfa, &successors, length, spelling)?,
            };
            self.texts.insert((rule, spelling), (start, lowered.is_some()));
        }
        let (start, is_cut) = self.texts[&(rule, spelling)];
        if is_cut {
            self.depart("maxLength", Departure::Length);
        }
        Ok(start)
    }

    /// The bounds with a lower maximum if need be, or with none if no text could pass it.
    fn affordable(&mut self, dfa: &Dfa, successors: &Successors, length: Count) -> Outcome<Count> {
        let Some(max) = length.max else { return Ok(length) };
        let (mut layer, mut edges) = (vec![0], 0);
        let (mut has_match, mut has_loop) = (false, false);
        for count in 0..=max {
            has_match |=
                count >= length.min && layer.iter().any(|&it| dfa.states[it as usize].is_final);
            has_loop |= layer.iter().any(|&state| only_loop(successors, state).is_some());
            layer.retain(|&state| only_loop(successors, state).is_none());
            let next = layer.iter().flat_map(|&state| &successors[state as usize]).map(|it| it.0);
            self.budget.spend(1 + next.clone().count())?;
            edges += next.clone().count();
            layer = next.collect::<Set<_>>().into_iter().collect();
            if layer.is_empty() {
                return Ok(if has_loop { length } else { Count::at_least(length.min) });
            } else if edges > MAX_COUNTED_EDGES && has_match {
                return Ok(Count { max: Some(count), ..length });
            }
        }
        Ok(length)
    }

    fn counted_states(
        &mut self,
        dfa: &Dfa,
        successors: &Successors,
        length: Count,
        spelling: Spelling,
    ) -> Outcome<Expr> {
        let mut states = Map::default();
        states.insert((0, 0), self.graph.forward());
        let mut done = 0;
        while let Some((&(state, count), &forward)) = states.get_index(done) {
            done += 1;
            self.budget.spend(16 * (1 + successors[state as usize].len()))?;
            let is_final = dfa.states[state as usize].is_final;
            let body = if let Some(chars) = only_loop(successors, state).filter(|_| is_final) {
                self.run(chars, length.less(count), spelling)
            } else {
                let mut edges = Vec::new();
                for (target, chars) in &successors[state as usize] {
                    let Some(count) = length.after(count) else { break };
                    let next = match dfa.verdict(*target) {
                        Some(true) => self.run(&Chars::all(), length.less(count), spelling),
                        _ => {
                            *states.entry((*target, count)).or_insert_with(|| self.graph.forward())
                        }
                    };
                    edges.push((chars, next));
                }
                self.state(&edges, is_final && count >= length.min, spelling)
            };
            self.graph.define(forward, body);
        }
        Ok(states[0])
    }

    /// Some of the characters, and then the text's end.
    pub(super) fn run(&mut self, chars: &Chars, count: Count, spelling: Spelling) -> Expr {
        let character = self.character(chars, spelling);
        let parts = [self.graph.repeat(character, count.min, count.max), self.ending(spelling)];
        self.graph.sequence(&parts)
    }

    pub(super) fn state(
        &mut self,
        edges: &[(&Chars, Expr)],
        is_final: bool,
        spelling: Spelling,
    ) -> Expr {
        let single_bytes = Chars::of(PLAIN).and(&Chars::range(0, 0x7F));
        let end = if is_final { self.ending(spelling) } else { Expr::NEVER };
        let (mut bytes, mut options) = (Vec::new(), Vec::new());
        for &(chars, next) in edges {
            if chars.ranges().len() <= MAX_RANGES_AS_EDGES && chars.minus(&single_bytes).is_empty()
            {
                bytes.extend(chars.ranges().map(|(first, last)| ([first as u8, last as u8], next)));
            } else {
                let character = self.character(chars, spelling);
                options.push(self.graph.sequence(&[character, next]));
            }
        }
        if end != Expr::NEVER && spelling == Spelling::Json {
            bytes.push((*b"\"\"", Expr::EMPTY));
        } else {
            options.push(end);
        }
        if bytes.len() <= 2 && bytes.iter().all(|([first, last], _)| first == last) {
            // As texts these are written in place, and need no rules.
            for ([byte, _], next) in bytes {
                options.push(self.graph.after(char::from(byte).encode_utf8(&mut [0]), next));
            }
        } else {
            options.push(self.graph.bytes(&bytes));
        }
        self.graph.choice(&options)
    }
}

/// The characters on which the state leads to itself, if it leads nowhere else.
fn only_loop(successors: &Successors, state: u32) -> Option<&Chars> {
    match &successors[state as usize][..] {
        [(target, chars)] if *target == state => Some(chars),
        _ => None,
    }
}
