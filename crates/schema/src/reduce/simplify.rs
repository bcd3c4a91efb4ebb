//! Looks into items and members, to drop the rules that cannot hold and the conditions that must.
//!
//! This is what makes a `oneOf` with a discriminator as small as an `anyOf`. Where a look would
//! lead round in a circle or too deep, the answer is "not known", which only leaves more to emit.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::mem::take;

use super::Reducer;
use super::shape::{Arrays, Count, Fact, Member, Note, Objects, Shape, Term, Type};
use crate::collections::extend_new;
use crate::error::{ErrorKind, Outcome};
use crate::text::Language;

const MAX_DEPTH: usize = 16;

impl<'a> Reducer<'a> {
    fn look(&mut self, term: Term) -> Outcome<Option<Rc<Shape<'a>>>> {
        self.budget.spend(1)?;
        if self.open_terms.len() >= MAX_DEPTH || self.open_terms.contains(&term) {
            return Ok(self.shapes.get(&term).cloned());
        }
        match self.shape(term) {
            // A true fault of this kind is met again when the term is emitted.
            Err(fault) if fault.kind() == ErrorKind::Reference => Ok(None),
            other => other.map(Some),
        }
    }

    /// Whether the term is known to allow nothing. If so, its notes say what that leaves out.
    pub fn is_empty(&mut self, term: Term, notes: &mut Vec<Note>) -> Outcome<bool> {
        let Some(shape) = self.look(term)?.filter(|shape| shape.is_empty()) else {
            return Ok(false);
        };
        shape.notes.iter().for_each(|&note| extend_new(notes, &[Note { concerns: None, ..note }]));
        Ok(true)
    }

    /// Whether every value that `term` allows is known to be one of `other`.
    pub fn implies(&mut self, term: Term, other: Term) -> Outcome<bool> {
        let both = self.both(term, other)?;
        if both == term {
            return Ok(true);
        }
        let Some((alone, together)) = self.look(term)?.zip(self.look(both)?) else {
            return Ok(false);
        };
        self.budget.spend(alone.words.len() + alone.rules() * together.rules() / 8)?;
        Ok(together.includes(&alone))
    }

    pub(super) fn simplify(&mut self, mut shape: Shape<'a>) -> Outcome<Shape<'a>> {
        let mut notes = [Vec::new(), Vec::new()];
        for mut rule in take(&mut shape.arrays) {
            if self.settle_array(&mut rule, &mut notes[0])? {
                extend_new(&mut shape.arrays, &[rule]);
            }
        }
        for mut rule in take(&mut shape.objects) {
            self.budget.spend(rule.weight() + shape.objects.len())?;
            if self.settle_object(&mut rule, &mut notes[1])? && !shape.objects.contains(&rule) {
                shape.objects.push(rule);
            }
        }
        for (kind, notes) in [Type::Array, Type::Object].into_iter().zip(notes) {
            shape.notes.extend(notes.into_iter().map(|note| Note { concerns: Some(kind), ..note }));
        }
        Ok(shape)
    }

    /// Returns whether the rule may hold.
    fn settle_array(&mut self, rule: &mut Arrays, notes: &mut Vec<Note>) -> Outcome<bool> {
        for index in 0..=rule.prefix.len() {
            let is_reached = rule.length.max.is_none_or(|max| (index as u32) < max);
            if !is_reached || self.is_empty(rule.item(index), notes)? {
                let Some(length) = rule.length.and(Count::at_most(index as u32)) else {
                    return Ok(false);
                };
                rule.prefix.truncate(index);
                (rule.length, rule.rest) = (length, Term::NONE);
                break;
            }
        }
        for tally in take(&mut rule.tallies) {
            let (mut is_always, mut is_never) = (tally.count.max.is_none(), true);
            for index in rule.prefix.len().min(tally.first as usize)..=rule.prefix.len() {
                let counted = self.both(rule.item(index), tally.counted)?;
                is_always = is_always && self.implies(rule.item(index), tally.counted)?;
                is_never = is_never && tally.count.min > 0 && self.is_empty(counted, notes)?;
            }
            let least = Count::at_least(tally.first.saturating_add(tally.count.min));
            match rule.length.and(least).filter(|_| tally.count.min > 0) {
                None if tally.count.min > 0 => return Ok(false),
                Some(_) if is_never => return Ok(false),
                Some(length) if is_always => rule.length = length,
                _ => rule.tallies.push(tally),
            }
        }
        Ok(true)
    }

    /// Returns whether the rule may hold. A clause with one fact left becomes part of a member.
    fn settle_object(&mut self, rule: &mut Objects<'a>, notes: &mut Vec<Note>) -> Outcome<bool> {
        let mut is_first_round = true;
        loop {
            let before = rule.clauses.len();
            for mut clause in take(&mut rule.clauses) {
                // Plain `required` goes first, since it decides most of the other clauses.
                if !is_first_round {
                    if self.surely_holds(rule, &clause)? {
                        continue;
                    }
                    clause = self.possible_facts(rule, clause, notes)?;
                }
                match clause[..] {
                    [] => return Ok(false),
                    [Fact::Has(key, term)] if !is_first_round || term == Term::ANY => {
                        self.restrict(rule, key, term, true)?;
                    }
                    [Fact::Lacks(key)] if !is_first_round => {
                        self.restrict(rule, key, Term::NONE, false)?
                    }
                    _ if rule.clauses.contains(&clause) => {}
                    _ => rule.clauses.push(clause),
                }
                self.budget.spend(1 + rule.clauses.len() / 4)?;
            }
            if !take(&mut is_first_round) && rule.clauses.len() == before {
                break;
            }
        }
        let mut required = 0;
        for member in rule.members.values().filter(|member| member.is_required) {
            required += 1;
            if self.is_empty(member.term, notes)? {
                return Ok(false);
            }
        }
        Ok(rule.size.and(Count::at_least(required)).is_some())
    }

    fn restrict(
        &mut self,
        rule: &mut Objects<'a>,
        key: &'a str,
        term: Term,
        is_required: bool,
    ) -> Outcome<()> {
        let member = self.member(rule, key)?;
        let term = if self.implies(member.term, term)? {
            member.term
        } else {
            self.both(member.term, term)?
        };
        rule.members
            .insert(key, Member { term, is_required: is_required || member.is_required, ..member });
        Ok(())
    }

    fn surely_holds(&mut self, rule: &Objects<'a>, clause: &[Fact<'a>]) -> Outcome<bool> {
        // The facts that need no look into a value come first.
        for is_deep in [false, true] {
            for &fact in clause {
                let holds = match fact {
                    Fact::Lacks(key) => !is_deep && self.member(rule, key)?.term == Term::NONE,
                    Fact::Has(_, term) | Fact::HasSome(_, term)
                        if is_deep == (term == Term::ANY) =>
                    {
                        false
                    }
                    Fact::Has(_, term) | Fact::HasSome(_, term) => {
                        let mut holds = false;
                        for member in
                            self.subjects(rule, fact)?.into_iter().filter(|it| it.is_required)
                        {
                            holds = holds || self.implies(member.term, term)?;
                        }
                        holds
                    }
                };
                if holds {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn possible_facts(
        &mut self,
        rule: &Objects<'a>,
        clause: Vec<Fact<'a>>,
        notes: &mut Vec<Note>,
    ) -> Outcome<Vec<Fact<'a>>> {
        let mut possible = Vec::new();
        for fact in clause {
            let subjects = self.subjects(rule, fact)?;
            let is_possible = match fact {
                Fact::Lacks(_) => !subjects[0].is_required,
                Fact::HasSome(Language::NONE, _) | Fact::HasSome(_, Term::NONE) => false,
                Fact::HasSome(..) if !rule.is_closed() => true,
                Fact::Has(_, term) | Fact::HasSome(_, term) => {
                    let mut is_possible = false;
                    for member in subjects {
                        let both = self.both(member.term, term)?;
                        is_possible = is_possible || !self.is_empty(both, notes)?;
                    }
                    is_possible
                }
            };
            possible.extend(is_possible.then_some(fact));
        }
        Ok(possible)
    }

    /// The named members that a fact is about.
    fn subjects(&mut self, rule: &Objects<'a>, fact: Fact<'a>) -> Outcome<Vec<Member>> {
        match fact {
            Fact::Lacks(key) | Fact::Has(key, _) => Ok([self.member(rule, key)?].into()),
            Fact::HasSome(keys, _) => {
                self.budget.spend(rule.members.len())?;
                let members = rule.members.iter().filter(|it| self.languages.contains(keys, it.0));
                Ok(members.map(|it| *it.1).collect())
            }
        }
    }
}
