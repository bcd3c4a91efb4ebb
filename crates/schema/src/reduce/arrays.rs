//! The keywords of arrays.

use alloc::vec;
use alloc::vec::Vec;

use super::shape::{Arrays, Count, Shape, Tally, Term, Type};
use super::{Keyword, Reducer};
use crate::budget::Budget;
use crate::error::{Departure, Fault, Outcome};
use crate::json::{NodeId, Value};

impl<'a> Reducer<'a> {
    pub(super) fn array_keyword(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let arrays = match (name, self.document.value(value)) {
            ("prefixItems", _) => self.tuple(self.document.items(value)?, None, holds),
            ("items", Value::Array(prefix)) => {
                self.tuple(prefix, self.beside(keyword, "additionalItems"), holds)
            }
            ("items", _) => {
                let prefix = self.beside(keyword, "prefixItems").map(|it| self.document.items(it));
                let first = prefix.transpose()?.map_or(0, <[_]>::len);
                self.items_from(first, value, holds).into_iter().collect()
            }
            ("contains", _) => self.contains(keyword)?,
            ("uniqueItems", Value::Bool(false)) => return Ok(Shape::constant(holds)),
            ("uniqueItems", Value::Bool(true)) if holds => {
                vec![Arrays { unique: Some(value), ..Arrays::ANY }]
            }
            ("uniqueItems", Value::Bool(true)) => {
                return Ok(Shape::default().noted(value, Departure::Negation, Some(Type::Array)));
            }
            ("uniqueItems", _) => return Err(Fault::invalid("expected true or false")),
            _ => self.counts(keyword)?.map(|length| Arrays { length, ..Arrays::ANY }).collect(),
        };
        Ok(Shape { arrays, ..Shape::constant(holds) })
    }

    fn tuple(&mut self, schemas: &[NodeId], rest: Option<NodeId>, holds: bool) -> Vec<Arrays> {
        let prefix: Vec<_> = schemas.iter().map(|&it| self.term(it, holds)).collect();
        let rest = rest.and_then(|rest| self.items_from(prefix.len(), rest, holds));
        if holds {
            let evaluated = self.evaluating(prefix.len() as u32);
            return vec![Arrays { prefix, ..rest.unwrap_or(Arrays { evaluated, ..Arrays::ANY }) }];
        }
        failing_one_of(&prefix, self.budget).chain(rest).collect()
    }

    /// The arrays whose items from `first` on all pass the schema, or do not.
    fn items_from(&mut self, first: usize, schema: NodeId, holds: bool) -> Option<Arrays> {
        let term = self.term(schema, holds);
        if holds {
            let (prefix, evaluated) = (vec![Term::ANY; first], self.evaluating(u32::MAX));
            return Some(Arrays { prefix, rest: term, evaluated, ..Arrays::ANY });
        }
        let tally = Tally {
            first: first as u32,
            counted: term,
            uncounted: Term::ANY,
            count: Count::at_least(1),
        };
        (term != Term::NONE).then(|| Arrays { tallies: vec![tally], ..Arrays::ANY })
    }

    /// Where nothing asks what is evaluated, rules must not differ in it.
    fn evaluating(&self, count: u32) -> u32 {
        if self.scopes.has_unevaluated { count } else { 0 }
    }

    fn contains(&mut self, keyword: Keyword<'a>) -> Outcome<Vec<Arrays>> {
        let limit = |name| self.beside(keyword, name).map(|it| self.natural(it)).transpose();
        let count = Count { min: limit("minContains")?.unwrap_or(1), max: limit("maxContains")? };
        let [counted, uncounted] = [true, false].map(|holds| self.term(keyword.value, holds));
        let rule = |count: Count| {
            let tally =
                (count != Count::ANY).then_some(Tally { first: 0, counted, uncounted, count });
            Arrays { tallies: tally.into_iter().collect(), ..Arrays::ANY }
        };
        Ok(count.or_outside(keyword.holds).map(rule).collect())
    }

    pub(super) fn unevaluated_items(&mut self, rule: &mut Arrays, term: Term) -> Outcome<()> {
        if rule.evaluated != u32::MAX {
            let prefix = vec![Term::ANY; rule.evaluated as usize];
            let rest = Arrays { prefix, rest: term, evaluated: u32::MAX, ..Arrays::ANY };
            *rule = self.both_arrays(rule.clone(), &rest)?.unwrap_or(rest);
        }
        Ok(())
    }
}

/// For each place, the arrays whose item there is of the term. Past the budget, the next step fails.
pub(super) fn failing_one_of(terms: &[Term], budget: &Budget) -> impl Iterator<Item = Arrays> {
    let places = terms.iter().enumerate().filter(|it| *it.1 != Term::NONE);
    places.take_while(|it| budget.spend(it.0).is_ok()).map(|(index, &term)| {
        let mut prefix = vec![Term::ANY; index];
        prefix.push(term);
        Arrays { prefix, length: Count::at_least(index as u32 + 1), ..Arrays::ANY }
    })
}
