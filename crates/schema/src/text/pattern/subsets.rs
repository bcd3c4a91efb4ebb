//! The subset construction, with assertions.
//!
//! An assertion is an automaton for the rest of the text. A thread that passes one carries its state
//! along as a debt, until that automaton has reached a verdict.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use super::classes::{PAST_ASCII, WORD};
use super::{Pattern, Side, Tree};
use crate::budget::Budget;
use crate::collections::{Map, Set};
use crate::error::Outcome;
use crate::text::chars::{Chars, END};
use crate::text::dfa::{Dfa, State};

const MAX_NODES: usize = 20_000;
const MAX_STATES: usize = 3_000;
/// The steps that one attempt may take, so that there are some left for the next.
const MAX_STEPS: usize = 1_500_000;
const MATCH: u32 = 0;

/// What an assertion can know of the text before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Before {
    Nothing,
    Word,
    Other,
    /// A character that only some dialects take for part of a word.
    Disputed,
}

enum Node<'p> {
    Chars(&'p Chars, u32),
    Fork(u32, u32),
    Assert(&'p Tree, u32),
}

/// A node, then an assertion's number and state for each debt, in ascending order.
type Thread = (u32, Vec<[u32; 2]>);

/// What the automata of a pattern and of its assertions share.
struct Setting<'p> {
    pattern: &'p Pattern,
    longest: u32,
    budget: &'p Budget,
    steps: usize,
    words: Chars,
    disputed: Chars,
    assertions: Map<(*const Tree, Side, Before), Rc<Dfa>>,
}

pub fn automaton(pattern: &Pattern, side: Side, longest: u32, budget: &Budget) -> Outcome<Dfa> {
    let is_search = pattern.flags.is_in_schema;
    let (words, disputed) = (Chars::of(WORD), Chars::of(if is_search { PAST_ASCII } else { &[] }));
    let assertions = Map::default();
    let mut setting = Setting { pattern, longest, budget, steps: 0, words, disputed, assertions };
    setting.automaton(&pattern.tree, side, Before::Nothing, [is_search; 2])
}

impl Setting<'_> {
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(Budget::exceeded()) } else { self.budget.spend(steps) }
    }

    /// `is_open` says whether any text may come before the match, and after it.
    fn automaton(
        &mut self,
        tree: &Tree,
        side: Side,
        before: Before,
        is_open: [bool; 2],
    ) -> Outcome<Dfa> {
        let (all, none) = (Chars::all(), Chars::default());
        let nodes = vec![Node::Chars(if is_open[1] { &all } else { &none }, MATCH)];
        let mut nfa = Nfa { nodes, side, longest: self.longest, visits: 0, is_open: is_open[1] };
        let mut start = nfa.add(tree, MATCH)?;
        if is_open[0] {
            let skip = nfa.push(Node::Chars(&all, nfa.nodes.len() as u32 + 1));
            start = nfa.push(Node::Fork(skip, start));
        }
        self.spend(nfa.visits)?;
        let start = self.close(&nfa, vec![(start, Vec::new())], before)?;
        Dfa::explore(start, MAX_STATES, self.budget, |threads| self.describe(&nfa, threads))
    }

    fn describe(&mut self, nfa: &Nfa<'_>, threads: &[Thread]) -> Outcome<State<Rc<[Thread]>>> {
        let (mut starts, mut is_final) = (vec![0], false);
        if self.pattern.has_boundary {
            starts.extend(self.words.edges().iter().chain(self.disputed.edges()));
        }
        for (node, debts) in threads {
            if let Node::Chars(chars, _) = nfa.nodes[*node as usize] {
                starts.extend(chars.edges());
            }
            is_final |= *node == MATCH && debts.iter().all(|&debt| self.debt(debt).is_final);
            starts.extend(debts.iter().flat_map(|&debt| &self.debt(debt).edges).map(|edge| edge.0));
        }
        self.spend(starts.len() / 4)?;
        starts.sort_unstable();
        starts.dedup();
        let mut state = State::new(is_final);
        let mut closed: Vec<(Vec<Thread>, Before, Rc<[Thread]>)> = Vec::new();
        for code in starts.into_iter().filter(|&code| code < END) {
            self.spend(1 + threads.len() + closed.len() / 8)?;
            let advance = |thread| self.advance(nfa, thread, code);
            let (moved, before) = (threads.iter().filter_map(advance).collect(), self.before(code));
            let target = match closed.iter().find(|it| it.0 == moved && it.1 == before) {
                Some(known) => known.2.clone(),
                None => {
                    let target = self.close(nfa, Vec::clone(&moved), before)?;
                    closed.push((moved, before, target.clone()));
                    target
                }
            };
            state.lead(code, target);
        }
        Ok(state)
    }

    fn debt(&self, [assertion, state]: [u32; 2]) -> &State {
        &self.assertions[assertion as usize].states[state as usize]
    }

    fn before(&self, code: u32) -> Before {
        match self.pattern.has_boundary {
            true if self.words.contains(code) => Before::Word,
            true if self.disputed.contains(code) => Before::Disputed,
            _ => Before::Other,
        }
    }

    fn advance(&self, nfa: &Nfa<'_>, (node, debts): &Thread, code: u32) -> Option<Thread> {
        let Node::Chars(chars, next) = nfa.nodes[*node as usize] else { return None };
        let mut moved = chars.contains(code).then(Vec::new)?;
        for &debt in debts {
            self.owe(&mut moved, [debt[0], self.debt(debt).after(code)])?;
        }
        Some((next, moved))
    }

    /// Adds a debt unless it is paid, and gives `None` if it never can be.
    fn owe(&self, debts: &mut Vec<[u32; 2]>, debt: [u32; 2]) -> Option<()> {
        let verdict = self.assertions[debt[0] as usize].verdict(debt[1]);
        if let (None, Err(place)) = (verdict, debts.binary_search(&debt)) {
            debts.insert(place, debt);
        }
        (verdict != Some(false)).then_some(())
    }

    /// The threads that wait for a character, of those that `open` leads to without one.
    fn close(
        &mut self,
        nfa: &Nfa<'_>,
        mut open: Vec<Thread>,
        before: Before,
    ) -> Outcome<Rc<[Thread]>> {
        let (mut seen, mut waiting) = (Set::default(), Vec::new());
        while let Some(thread) = open.pop() {
            self.spend(1 + thread.1.len())?;
            if !seen.insert(thread.clone()) {
                continue;
            }
            let (node, mut debts) = thread;
            match nfa.nodes[node as usize] {
                Node::Chars(..) if node == MATCH && nfa.is_open && debts.is_empty() => {
                    return Ok([(MATCH, debts)].into());
                }
                Node::Chars(..) => {
                    let thread = (node, debts);
                    waiting.insert(waiting.partition_point(|other| *other < thread), thread);
                }
                Node::Fork(first, second) => open.extend([(first, debts.clone()), (second, debts)]),
                Node::Assert(tree, next) => {
                    let assertion = self.assertion(tree, nfa.side, before)?;
                    open.extend(self.owe(&mut debts, [assertion, 0]).map(|()| (next, debts)));
                }
            }
        }
        Ok(waiting.into())
    }

    fn assertion(&mut self, tree: &Tree, side: Side, before: Before) -> Outcome<u32> {
        let key = (core::ptr::from_ref(tree), side, before);
        if let Some(known) = self.assertions.get_index_of(&key) {
            return Ok(known as u32);
        }
        let negated_if = |dfa: Dfa, is_negated| if is_negated { dfa.complement() } else { dfa };
        let dfa = match *tree {
            Tree::Ahead { is_negated, ref body } => {
                let side = side.opposite_if(is_negated);
                negated_if(self.automaton(body, side, before, [false, true])?, is_negated)
            }
            Tree::Boundary { is_negated } => {
                negated_if(self.boundary(side.opposite_if(is_negated), before), is_negated)
            }
            // Python's `$` also matches before a last line feed.
            Tree::End if side == Side::Possible && self.pattern.flags.is_in_schema => {
                Dfa::of_words(&mut ["", "\n"], self.budget)?
            }
            Tree::End => Dfa::of_words(&mut [""], self.budget)?,
            _ => Dfa::constant(before == Before::Nothing),
        };
        Ok(self.assertions.insert_full(key, dfa.into()).0 as u32)
    }

    fn boundary(&self, side: Side, before: Before) -> Dfa {
        if before == Before::Disputed {
            return Dfa::constant(side == Side::Possible);
        }
        let unlike = self.words.clone().negated_if(before == Before::Word);
        let next = if side == Side::Sure {
            unlike.minus(&self.disputed)
        } else {
            unlike.or(&self.disputed)
        };
        let mut first = State::new(before == Before::Word);
        first.lead(0, 1);
        next.edges().iter().for_each(|&edge| first.lead(edge, 1 + u32::from(next.contains(edge))));
        let settled = |state| State { is_final: state == 2, edges: vec![(0, state)] };
        Dfa { states: vec![first, settled(1), settled(2)] }
    }
}

struct Nfa<'p> {
    nodes: Vec<Node<'p>>,
    side: Side,
    longest: u32,
    visits: usize,
    /// Whether any text may follow a match.
    is_open: bool,
}

impl<'p> Nfa<'p> {
    fn push(&mut self, node: Node<'p>) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// The node at which `tree` starts, given the one that follows it.
    fn add(&mut self, tree: &'p Tree, next: u32) -> Outcome<u32> {
        self.visits += 1;
        if self.visits > MAX_NODES {
            return Err(Budget::exceeded());
        }
        match tree {
            Tree::Chars(sides) => Ok(self.push(Node::Chars(&sides[self.side as usize], next))),
            Tree::Sequence(parts) => {
                parts.iter().rev().try_fold(next, |next, it| self.add(it, next))
            }
            Tree::Choice(options) => {
                let first = self.add(&options[0], next)?;
                options[1..].iter().try_fold(first, |others, option| {
                    let option = self.add(option, next)?;
                    Ok(self.push(Node::Fork(option, others)))
                })
            }
            Tree::Repeat(body, min, max) => self.repeat(body, *min, *max, next),
            _ => Ok(self.push(Node::Assert(tree, next))),
        }
    }

    fn repeat(&mut self, body: &'p Tree, min: u32, max: Option<u32>, next: u32) -> Outcome<u32> {
        let optional = match max.map(|max| max - min) {
            Some(count) if count > self.longest => {
                (self.side == Side::Sure).then_some(self.longest)
            }
            count => count,
        };
        let mut start = next;
        for _ in 0..optional.unwrap_or(1) {
            let fork = self.push(Node::Fork(next, next));
            let round = self.add(body, if optional.is_some() { start } else { fork })?;
            (self.nodes[fork as usize], start) = (Node::Fork(round, next), fork);
        }
        (0..min).try_fold(start, |next, _| self.add(body, next))
    }
}
