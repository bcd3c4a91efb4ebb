//! The keywords that combine schemas.

use alloc::vec;
use alloc::vec::Vec;

use super::shape::{Fact, Objects, Shape, Term, Type};
use super::vocabulary::Draft;
use super::{Keyword, Reducer};
use crate::error::{Departure, Outcome};
use crate::json::NodeId;
use crate::text::Language;

/// The longest `anyOf` whose branches are followed in every combination, for what they evaluate.
const MAX_COMBINED: usize = 4;

impl<'a> Reducer<'a> {
    pub(super) fn general_keyword(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let items = || self.document.items(value);
        match name {
            "type" => self.types(value, holds),
            "const" => self.among(&[value], holds),
            "enum" => self.among(items()?, holds),
            "not" => Ok(Shape::clone(&*self.schema(value, !holds)?)),
            "allOf" => self.fold(items()?, holds, holds),
            "anyOf" if holds && self.scopes.has_unevaluated => self.any_of_evaluating(value),
            "anyOf" => self.fold(items()?, holds, !holds),
            "oneOf" if holds => self.exactly_one(items()?),
            "oneOf" => self.not_exactly_one(items()?),
            "if" => self.conditional(keyword),
            _ => self.dependencies(keyword),
        }
    }

    /// The values that pass, or fail, all of the schemas or any.
    fn fold(&mut self, schemas: &[NodeId], holds: bool, is_all: bool) -> Outcome<Shape<'a>> {
        schemas.iter().try_fold(Shape::constant(is_all), |shape, &schema| {
            self.with(shape, schema, holds, is_all)
        })
    }

    fn with(
        &mut self,
        shape: Shape<'a>,
        schema: NodeId,
        holds: bool,
        is_all: bool,
    ) -> Outcome<Shape<'a>> {
        let more = self.schema(schema, holds)?;
        self.join(shape, &more, is_all)
    }

    fn any_of_evaluating(&mut self, list: NodeId) -> Outcome<Shape<'a>> {
        let branches = self.document.items(list)?;
        if branches.len() > MAX_COMBINED {
            return Ok(self.fold(branches, true, false)?.noted(list, Departure::Unevaluated, None));
        }
        branches.iter().try_fold(Shape::default(), |earlier, &branch| {
            let together = self.with(earlier.clone(), branch, true, true)?;
            let apart = self.with(earlier, branch, true, false)?;
            self.unite(apart, &together)
        })
    }

    fn exactly_one(&mut self, branches: &[NodeId]) -> Outcome<Shape<'a>> {
        let mut union = Shape::default();
        for &chosen in branches {
            let mut shape = Shape::clone(&*self.schema(chosen, true)?);
            for &other in branches.iter().filter(|&&other| other != chosen) {
                shape = self.with(shape, other, false, true)?;
            }
            union = self.unite(union, &shape)?;
        }
        Ok(union)
    }

    fn not_exactly_one(&mut self, branches: &[NodeId]) -> Outcome<Shape<'a>> {
        let (mut union, mut earlier) = (self.fold(branches, false, true)?, Shape::default());
        for &branch in branches {
            let second = self.with(earlier.clone(), branch, true, true)?;
            union = self.unite(union, &second)?;
            earlier = self.with(earlier, branch, true, false)?;
        }
        Ok(union)
    }

    fn conditional(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let outcomes =
            [(true, self.beside(keyword, "then")), (false, self.beside(keyword, "else"))];
        if outcomes.iter().all(|it| it.1.is_none()) && !self.scopes.has_unevaluated {
            return Ok(Shape::constant(keyword.holds));
        }
        let mut union = Shape::default();
        for (is_met, outcome) in outcomes.into_iter().filter(|it| keyword.holds || it.1.is_some()) {
            let mut shape = Shape::clone(&*self.schema(keyword.value, is_met)?);
            if let Some(outcome) = outcome {
                shape = self.with(shape, outcome, keyword.holds, true)?;
            }
            union = self.unite(union, &shape)?;
        }
        Ok(union)
    }

    fn dependencies(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let mut shape = Shape::constant(holds);
        // A validator of the latest draft ignores it, and so fails nothing and evaluates nothing.
        let may_be_ignored =
            name == "dependencies" && self.scopes.draft(value) == Draft::Undeclared;
        if !holds && may_be_ignored {
            return Ok(shape.noted(value, Departure::Negation, Some(Type::Object)));
        }
        for (key, &needs) in self.document.members(value)? {
            let needed = match self.document.items(needs) {
                Ok(_) => self.required(needs, holds)?,
                Err(_) => Shape::clone(&*self.schema(needs, holds)?),
            };
            let fact = if holds { Fact::Lacks(key) } else { Fact::Has(key, Term::ANY) };
            let objects: Vec<_> = vec![Objects::of_clauses(vec![vec![fact]])];
            let mut condition = Shape { objects, ..Shape::constant(holds) };
            let needed = if holds && self.scopes.has_unevaluated {
                // The schema evaluates nothing unless the key is there.
                let objects = vec![Objects::of_clauses(vec![vec![Fact::Has(key, Term::ANY)]])];
                self.intersect(needed, &Shape { objects, ..Shape::default() })?
            } else {
                needed
            };
            condition = self.join(condition, &needed, !holds)?;
            shape = self.join(shape, &condition, holds)?;
        }
        if may_be_ignored {
            shape.objects.iter_mut().for_each(|it| it.evaluated = Language::NONE);
        }
        Ok(shape)
    }

    /// `shape` is that of the schema's other keywords.
    pub(super) fn unevaluated(
        &mut self,
        mut shape: Shape<'a>,
        keyword: Keyword<'a>,
    ) -> Outcome<Shape<'a>> {
        let kind = if keyword.name == "unevaluatedItems" { Type::Array } else { Type::Object };
        let term = self.term(keyword.value, true);
        if !keyword.holds && term != Term::ANY {
            return Ok(shape.noted(keyword.value, Departure::Negation, Some(kind)));
        } else if keyword.holds && kind == Type::Object {
            shape.objects.iter_mut().try_for_each(|rule| self.unevaluated_members(rule, term))?;
        } else if keyword.holds {
            shape.arrays.iter_mut().try_for_each(|rule| self.unevaluated_items(rule, term))?;
            if shape.arrays.iter().any(|rule| !rule.tallies.is_empty()) {
                return Ok(shape.noted(keyword.value, Departure::Unevaluated, Some(kind)));
            }
        }
        Ok(shape)
    }
}
