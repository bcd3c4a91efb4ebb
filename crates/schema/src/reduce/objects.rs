//! The keywords of objects.

use alloc::vec;
use alloc::vec::Vec;

use super::shape::{Fact, Member, Objects, Shape, Term};
use super::{Keyword, Reducer};
use crate::collections::extend_new;
use crate::error::Outcome;
use crate::json::{Members, NodeId};
use crate::text::Language;
use crate::text::dfa::Dfa;
use crate::text::pattern::Side;

impl<'a> Reducer<'a> {
    pub(super) fn object_keyword(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let mut shape = Shape::constant(holds);
        let rule = match name {
            "required" => return self.required(value, holds),
            "properties" => self.properties(self.document.members(value)?, holds)?,
            "patternProperties" => self.pattern_properties(keyword, &mut shape)?,
            "additionalProperties" => self.additional_properties(keyword, &mut shape)?,
            "propertyNames" => self.property_names(keyword, &mut shape)?,
            _ => {
                let objects =
                    self.counts(keyword)?.map(|size| Objects { size, ..Objects::default() });
                return Ok(Shape { objects: objects.collect(), ..shape });
            }
        };
        Ok(of_rule(rule, shape))
    }

    pub(super) fn required(&mut self, list: NodeId, holds: bool) -> Outcome<Shape<'a>> {
        let keys = self.document.items(list)?.iter().map(|&key| self.document.text(key));
        let keys = keys.collect::<Outcome<Vec<_>>>()?.into_iter();
        let clauses = match holds {
            true => keys.map(|key| vec![Fact::Has(key, Term::ANY)]).collect(),
            false => vec![keys.map(Fact::Lacks).collect()],
        };
        Ok(of_rule(Objects::of_clauses(clauses), Shape::constant(holds)))
    }

    fn properties(&mut self, schemas: &'a Members, holds: bool) -> Outcome<Objects<'a>> {
        let terms = schemas.iter().map(|(key, &schema)| (key.as_str(), self.term(schema, holds)));
        if !holds {
            let facts =
                terms.filter(|it| it.1 != Term::NONE).map(|(key, term)| Fact::Has(key, term));
            return Ok(Objects::of_clauses(vec![facts.collect()]));
        }
        let member = |(key, term)| (key, Member { term, is_declared: true, is_required: false });
        let mut rule = Objects { members: terms.map(member).collect(), ..Objects::default() };
        if self.scopes.has_unevaluated {
            rule.evaluated =
                self.languages.words(&mut rule.members.keys().copied().collect::<Vec<_>>())?;
        }
        Ok(rule)
    }

    fn pattern_properties(
        &mut self,
        keyword: Keyword<'a>,
        shape: &mut Shape<'a>,
    ) -> Outcome<Objects<'a>> {
        let (mut rule, mut clause) = (Objects::default(), Vec::new());
        for (source, &schema) in self.document.members(keyword.value)? {
            let term = self.term(schema, keyword.holds);
            if !keyword.holds {
                clause.push(Fact::HasSome(self.pattern(source, schema, Side::Sure, shape)?, term));
                continue;
            }
            rule.others.push((self.pattern(source, schema, Side::Possible, shape)?, term));
            if self.scopes.has_unevaluated {
                let keys = self.pattern(source, schema, Side::Sure, shape)?;
                rule.evaluated = self.languages.or(rule.evaluated, keys)?;
            }
        }
        rule.clauses.extend((!keyword.holds).then_some(clause));
        Ok(rule)
    }

    fn additional_properties(
        &mut self,
        keyword: Keyword<'a>,
        shape: &mut Shape<'a>,
    ) -> Outcome<Objects<'a>> {
        let term = self.term(keyword.value, keyword.holds);
        let listed =
            |name| self.beside(keyword, name).map(|it| self.document.members(it)).transpose();
        let (declared, patterns) = (listed("properties")?, listed("patternProperties")?);
        let mut declared: Vec<_> = declared.into_iter().flatten().map(|it| it.0.as_str()).collect();
        let (mut keys, side) =
            (Language::ALL, if keyword.holds { Side::Sure } else { Side::Possible });
        for (source, &schema) in patterns.into_iter().flatten() {
            let matching = self.pattern(source, schema, side, shape)?;
            keys = self.languages.minus(keys, matching)?;
        }
        if !keyword.holds {
            let mut clause = Vec::new();
            if term != Term::NONE {
                let undeclared = self.languages.all_but(&mut declared)?;
                clause.push(Fact::HasSome(self.languages.and(keys, undeclared)?, term));
            }
            return Ok(Objects::of_clauses(vec![clause]));
        }
        let member = Member { term: Term::ANY, is_declared: false, is_required: false };
        Ok(Objects {
            members: declared.into_iter().map(|key| (key, member)).collect(),
            others: vec![(keys, term)],
            evaluated: if self.scopes.has_unevaluated { Language::ALL } else { Language::NONE },
            ..Objects::default()
        })
    }

    fn property_names(
        &mut self,
        keyword: Keyword<'a>,
        shape: &mut Shape<'a>,
    ) -> Outcome<Objects<'a>> {
        let names = self.schema(keyword.value, keyword.holds)?;
        let notes: Vec<_> =
            names.notes.iter().map(|&it| super::shape::Note { concerns: None, ..it }).collect();
        extend_new(&mut shape.notes, &notes);
        let mut keys =
            self.languages.words(&mut names.words.iter().copied().collect::<Vec<_>>())?;
        for rule in &names.strings {
            let lengths =
                self.languages.add(Dfa::of_lengths(rule.length.min, rule.length.max, self.budget)?);
            let more = self.languages.and(rule.language, lengths)?;
            keys = self.languages.or(keys, more)?;
        }
        Ok(match keyword.holds {
            true => Objects {
                others: vec![(self.languages.not(keys)?, Term::NONE)],
                ..Objects::default()
            },
            false => Objects::of_clauses(vec![vec![Fact::HasSome(keys, Term::ANY)]]),
        })
    }

    pub(super) fn unevaluated_members(
        &mut self,
        rule: &mut Objects<'a>,
        term: Term,
    ) -> Outcome<()> {
        for (key, member) in &mut rule.members {
            if !self.languages.contains(rule.evaluated, key) {
                member.term = self.both(member.term, term)?;
            }
        }
        rule.others.push((self.languages.not(rule.evaluated)?, term));
        rule.evaluated = Language::ALL;
        Ok(())
    }
}

/// `shape` with this one rule for objects, or with none if a clause of it is empty.
fn of_rule<'a>(rule: Objects<'a>, shape: Shape<'a>) -> Shape<'a> {
    let is_possible = !rule.clauses.iter().any(Vec::is_empty);
    Shape { objects: is_possible.then_some(rule).into_iter().collect(), ..shape }
}
