//! What arrays and objects share: elements between brackets, led by a machine with few states.

use alloc::vec::Vec;

use super::Emitter;
use crate::collections::Map;
use crate::error::Outcome;
use crate::graph::Expr;
use crate::reduce::shape::Count;
use crate::text::Language;
use crate::text::chars::Chars;
use crate::text::dfa::Dfa;

/// What a state costs to find and keep, in steps of the budget.
const STATE_COST: usize = 48;

/// What the elements so far mean for those to come.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Progress {
    /// How many of the elements that come in a fixed order are past.
    pub place: u32,
    pub count: u32,
    /// A bit for each of those that come in any order, but only once.
    pub used: u64,
    /// An array's tallies, or an object's open clauses.
    pub conditions: Vec<u32>,
}

#[derive(Default)]
pub struct Step {
    pub may_end: bool,
    /// Each element that may come next, and the state after it. With none, the list must end.
    pub elements: Vec<(Expr, Option<Progress>)>,
    /// A state whose elements may come next too.
    pub skip: Option<Progress>,
}

impl Emitter<'_> {
    pub(super) fn list(
        &mut self,
        [open, close]: [&str; 2],
        start: Progress,
        step: &mut dyn FnMut(&mut Self, &Progress) -> Outcome<Step>,
    ) -> Outcome<Expr> {
        let (comma, bracket) = (self.separator(","), self.graph.text(close));
        let close = self.graph.sequence(&[self.blank, bracket]);
        // For each state: what follows a comma, and what follows an element.
        let mut states: Map<Progress, [Expr; 2]> = Map::default();
        let find = |this: &mut Self, states: &mut Map<_, _>, state| {
            *states.entry(state).or_insert_with(|| [this.graph.forward(), this.graph.forward()])
        };
        let [first, _] = find(self, &mut states, start);
        let (mut done, mut may_be_empty) = (0, false);
        while let Some((state, &[element, continuation])) = states.get_index(done) {
            let Step { may_end, elements, skip } = step(self, state)?;
            self.budget.spend((STATE_COST + state.conditions.len()) * (1 + elements.len()))?;
            may_be_empty |= done == 0 && may_end;
            done += 1;
            let mut options: Vec<_> =
                skip.map(|it| find(self, &mut states, it)[0]).into_iter().collect();
            for (element, next) in elements {
                let rest = next.map_or(close, |next| find(self, &mut states, next)[1]);
                options.push(self.graph.sequence(&[element, rest]));
            }
            let options = self.graph.choice(&options);
            self.graph.define(element, options);
            let more = self.graph.sequence(&[comma, element]);
            let after = self.graph.choice(&[more, if may_end { close } else { Expr::NEVER }]);
            self.graph.define(continuation, after);
        }
        let inside = self.graph.choice(&[first, if may_be_empty { bracket } else { Expr::NEVER }]);
        let open = self.graph.text(open);
        Ok(self.graph.sequence(&[open, self.blank, inside]))
    }

    /// The element one or more times, within the count, with commas between.
    pub(super) fn series(&mut self, element: Expr, count: Count) -> Expr {
        if count.max == Some(0) {
            return Expr::NEVER;
        }
        let (comma, Count { min, max }) = (self.separator(","), count.less(1));
        let another = self.graph.sequence(&[comma, element]);
        let more = self.graph.repeat(another, min, max);
        self.graph.sequence(&[element, more])
    }

    /// One of `buckets` languages that share no text. A grammar cannot compare two texts, but it can
    /// know that they differ if they are from different buckets.
    pub(super) fn bucket(&mut self, index: u32, buckets: u32) -> Language {
        let mut chars = Chars::default();
        for (place, c) in (0..).zip(('0'..='9').chain('A'..='Z').chain('a'..='z')) {
            // The first bucket is the complement of the others, so that it has all other texts too.
            if place % buckets == index && index > 0 || place % buckets > 0 && index == 0 {
                chars.push(c.into(), u32::from(c) + 1);
            }
        }
        let dfa = Dfa::ending_in(&chars);
        self.reducer.languages.add(if index == 0 { dfa.complement() } else { dfa })
    }
}
