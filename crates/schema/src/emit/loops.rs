//! A second way to keep a text under a generous maximum, such as 2,083 for a URL.
//!
//! Counting characters copies every state for each count. But if each group of cycles has a hub, a
//! state that all of them pass through, it is enough to bound the rounds at each hub.

use alloc::vec;
use alloc::vec::Vec;

use super::Emitter;
use super::automata::Successors;
use super::spelling::Spelling;
use crate::collections::Map;
use crate::graph::Expr;
use crate::reduce::shape::Count;
use crate::text::dfa::Dfa;

/// The analysis is quadratic and recursive.
const MAX_STATES: usize = 128;

/// A state, and what the text is doing there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// It has yet to make the rounds of this state's hub.
    Before(u32),
    /// It is on its way back to the hub.
    InRound(u32),
    /// It has made them, and will not see the hub again.
    After(u32),
}

/// Bounds on the length of the texts from a place on.
#[derive(Clone, Copy)]
struct Span {
    shortest: u32,
    /// The longest is at most `fixed + per_round × rounds`.
    fixed: u32,
    per_round: u32,
}

pub struct Loops<'d> {
    dfa: &'d Dfa,
    successors: &'d Successors,
    /// For each state that is on a cycle.
    hubs: Vec<Option<u32>>,
    /// `None` while the place is being measured.
    spans: Map<Place, Option<Span>>,
    /// The most at each hub.
    pub rounds: u32,
}

impl<'d> Loops<'d> {
    /// `None` unless there are hubs, and every text that is short enough is long enough.
    pub fn within(dfa: &'d Dfa, successors: &'d Successors, length: Count) -> Option<Self> {
        let hubs = (successors.len() <= MAX_STATES).then(|| hubs(successors))?;
        let mut this = Self { dfa, successors, hubs, spans: Map::default(), rounds: 0 };
        let span = this.span(Place::Before(0)).filter(|span| span.shortest >= length.min)?;
        this.rounds = length.max?.checked_sub(span.fixed)?.checked_div(span.per_round)?;
        Some(this)
    }

    fn hub(&self, place: Place) -> Option<u32> {
        let Place::Before(state) = place else { return None };
        self.hubs[state as usize].filter(|&hub| hub == state)
    }

    /// Whether the text may end here, and each edge that it may take: its index, and the place after
    /// it, or `None` if it ends a round.
    fn ways(&self, place: Place) -> (bool, Vec<(usize, Option<Place>)>) {
        let (Place::Before(state) | Place::InRound(state) | Place::After(state)) = place;
        let hub = self.hubs[state as usize];
        let way = |target: u32| {
            let (is_inside, is_hub) =
                (hub.is_some() && self.hubs[target as usize] == hub, hub == Some(target));
            match place {
                Place::InRound(_) => is_inside.then(|| (!is_hub).then_some(Place::InRound(target))),
                Place::After(_) if is_inside => (!is_hub).then_some(Some(Place::After(target))),
                _ => Some(Some(Place::Before(target))),
            }
        };
        let edges = self.successors[state as usize].iter().enumerate();
        let may_end = self.dfa.states[state as usize].is_final && place != Place::InRound(state);
        (may_end, edges.filter_map(|(index, edge)| Some((index, way(edge.0)?))).collect())
    }

    /// `None` if a cycle avoids its hub.
    fn span(&mut self, place: Place) -> Option<Span> {
        if let Some(&known) = self.spans.get(&place) {
            return known;
        }
        self.spans.insert(place, None);
        let span = if let Some(hub) = self.hub(place) {
            let (round, rest) = (self.span(Place::InRound(hub))?, self.span(Place::After(hub))?);
            Span { per_round: rest.per_round + round.fixed, ..rest }
        } else {
            let (may_end, ways) = self.ways(place);
            let end = Span { shortest: 0, fixed: 0, per_round: 0 };
            let mut span = Span { shortest: if may_end { 0 } else { u32::MAX }, ..end };
            for (_, next) in ways {
                let rest = next.map_or(Some(end), |next| self.span(next))?;
                span.shortest = span.shortest.min(rest.shortest.saturating_add(1));
                span.fixed = span.fixed.max(rest.fixed + 1);
                span.per_round = span.per_round.max(rest.per_round);
            }
            span
        };
        self.spans.insert(place, Some(span));
        Some(span)
    }
}

/// Of the states that lead to each other, the hub is one that leads straight to itself, if any does.
fn hubs(successors: &Successors) -> Vec<Option<u32>> {
    let states = 0..successors.len();
    let direct: Vec<u128> =
        successors.iter().map(|edges| edges.iter().map(|it| 1 << it.0).sum()).collect();
    let mut reach = direct.clone();
    for via in states.clone() {
        let onwards = reach[via];
        reach.iter_mut().filter(|set| **set >> via & 1 == 1).for_each(|set| *set |= onwards);
    }
    let mut hubs = vec![None; reach.len()];
    for state in states.clone() {
        let group = states.clone().filter(|&it| reach[state] >> it & reach[it] >> state & 1 == 1);
        hubs[state] = group.max_by_key(|&it| direct[it] >> it & 1).map(|hub| hub as u32);
    }
    hubs
}

impl Emitter<'_> {
    pub(super) fn bounded_loops(&mut self, loops: &Loops<'_>, spelling: Spelling) -> Expr {
        let places: Map<_, _> =
            loops.spans.keys().map(|&place| (place, self.graph.forward())).collect();
        for (&place, &forward) in &places {
            let body = if let Some(hub) = loops.hub(place) {
                let rounds = self.graph.repeat(places[&Place::InRound(hub)], 0, Some(loops.rounds));
                self.graph.sequence(&[rounds, places[&Place::After(hub)]])
            } else {
                let (Place::Before(state) | Place::InRound(state) | Place::After(state)) = place;
                let (may_end, ways) = loops.ways(place);
                let edge = |(index, next): (usize, Option<Place>)| {
                    (
                        &loops.successors[state as usize][index].1,
                        next.map_or(Expr::EMPTY, |it| places[&it]),
                    )
                };
                self.state(&ways.into_iter().map(edge).collect::<Vec<_>>(), may_end, spelling)
            };
            self.graph.define(forward, body);
        }
        places[&Place::Before(0)]
    }
}
