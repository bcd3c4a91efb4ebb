//! Intersection and union of shapes.

use alloc::vec::Vec;
use core::mem::take;

use super::Reducer;
use super::shape::{Arrays, Bound, Member, Note, Numbers, Objects, Shape, Strings, Term};
use crate::budget::Budget;
use crate::collections::extend_new;
use crate::error::Outcome;
use crate::text::Language;

/// Past this many rules for arrays and objects, the impossible ones are looked for at once.
const MANY_RULES: usize = 12;
const MAX_RULES: usize = 2048;
/// The most clauses that a union may make of two rules, to keep them as one.
const MAX_DISTRIBUTED: usize = 32;

impl<'a> Reducer<'a> {
    /// The intersection if `is_all`, and otherwise the union.
    pub(super) fn join(&mut self, a: Shape<'a>, b: &Shape<'a>, is_all: bool) -> Outcome<Shape<'a>> {
        if is_all { self.intersect(a, b) } else { self.unite(a, b) }
    }

    pub fn intersect(&mut self, mut a: Shape<'a>, b: &Shape<'a>) -> Outcome<Shape<'a>> {
        self.budget
            .spend(1 + a.words.len() + b.words.len() + a.notes.len() * (1 + b.notes.len()))?;
        let matters = |note: &Note, other: &Shape<'_>| note.concerns.is_none_or(|it| other.has(it));
        let mut notes: Vec<_> = b.notes.iter().copied().filter(|it| matters(it, &a)).collect();
        // Where both sides lost the same type, neither note may hide the other.
        let is_shared = |note: &Note| b.notes.iter().any(|it| it.concerns == note.concerns);
        a.notes.retain(|it| matters(it, b) || is_shared(it));
        extend_new(&mut notes, &a.notes);

        for (ours, theirs) in [(&a, b), (b, &a)] {
            self.budget.spend(ours.words.len().saturating_mul(theirs.strings.len() / 8))?;
            ours.words.iter().try_for_each(|it| self.budget.read(it, 1 + theirs.strings.len()))?;
        }
        let mut words = take(&mut a.words);
        words.retain(|word| b.words.contains(word) || self.spells(&b.strings, word));
        words.extend(b.words.iter().filter(|word| self.spells(&a.strings, word)));
        let both = Shape {
            constants: core::array::from_fn(|it| a.constants[it] && b.constants[it]),
            numbers: self.pairs(a.numbers, &b.numbers, |_, a, b| Ok(both_numbers(a, b)))?,
            words,
            strings: self.pairs(a.strings, &b.strings, Self::both_strings)?,
            arrays: self.pairs(a.arrays, &b.arrays, Self::both_arrays)?,
            objects: self.pairs(a.objects, &b.objects, Self::both_objects)?,
            notes,
        };
        let has_multiplied = b.arrays.len() > 1 || b.objects.len() > 1;
        if has_multiplied && both.arrays.len() + both.objects.len() > MANY_RULES {
            return self.simplify(both);
        }
        Ok(both)
    }

    fn spells(&self, rules: &[Strings], word: &str) -> bool {
        let length = word.chars().count() as u32;
        rules
            .iter()
            .any(|it| it.length.contains(length) && self.languages.contains(it.language, word))
    }

    /// Each rule of `ours` with each of `theirs`.
    fn pairs<T: Clone + PartialEq>(
        &mut self,
        ours: Vec<T>,
        theirs: &[T],
        both: fn(&mut Self, T, &T) -> Outcome<Option<T>>,
    ) -> Outcome<Vec<T>> {
        let mut rules = Vec::new();
        for rule in ours {
            self.budget.spend(theirs.len())?;
            if let [only] = theirs {
                rules.extend(both(self, rule, only)?);
                continue;
            }
            let start = rules.len();
            for other in theirs {
                let Some(narrower) = both(self, rule.clone(), other)? else { continue };
                if narrower == rule && !self.scopes.has_unevaluated {
                    rules.truncate(start);
                    rules.push(narrower);
                    break;
                }
                rules.push(narrower);
            }
            if rules.len() > MAX_RULES {
                return Err(Budget::exceeded());
            }
        }
        Ok(rules)
    }

    fn both_strings(&mut self, a: Strings, b: &Strings) -> Outcome<Option<Strings>> {
        let Some(length) = a.length.and(b.length) else { return Ok(None) };
        let language = self.languages.and(a.language, b.language)?;
        Ok((language != Language::NONE).then_some(Strings { language, length }))
    }

    pub(super) fn both_arrays(&mut self, mut a: Arrays, b: &Arrays) -> Outcome<Option<Arrays>> {
        let Some(length) = a.length.and(b.length) else { return Ok(None) };
        a.prefix.resize(a.prefix.len().max(b.prefix.len()), a.rest);
        self.budget.spend(4 + a.prefix.len() + a.tallies.len())?;
        for (index, item) in a.prefix.iter_mut().enumerate() {
            *item = self.both(*item, b.item(index))?;
        }
        extend_new(&mut a.tallies, &b.tallies);
        let (rest, unique) = (self.both(a.rest, b.rest)?, a.unique.or(b.unique));
        Ok(Some(Arrays { rest, length, unique, evaluated: a.evaluated.max(b.evaluated), ..a }))
    }

    fn both_objects(
        &mut self,
        mut a: Objects<'a>,
        b: &Objects<'a>,
    ) -> Outcome<Option<Objects<'a>>> {
        let Some(size) = a.size.and(b.size) else { return Ok(None) };
        self.budget.spend(a.weight() + b.weight() + a.others.len() * b.others.len())?;
        for (key, member) in a.members.iter_mut().filter(|it| !b.members.contains_key(it.0)) {
            let theirs = self.undeclared(b, key)?;
            member.term = self.both(member.term, theirs)?;
        }
        for (&key, theirs) in &b.members {
            let ours = self.member(&a, key)?;
            let member = Member {
                term: self.both(ours.term, theirs.term)?,
                is_declared: ours.is_declared || theirs.is_declared,
                is_required: ours.is_required || theirs.is_required,
            };
            if member.is_declared && !ours.is_declared {
                a.members.shift_remove(key);
            }
            a.members.insert(key, member);
        }
        extend_new(&mut a.others, &b.others);
        a.clauses.extend_from_slice(&b.clauses);
        Ok(Some(Objects { size, evaluated: self.languages.or(a.evaluated, b.evaluated)?, ..a }))
    }

    /// What the rule asks of a key, whether it names it or not.
    pub fn member(&mut self, rule: &Objects<'a>, key: &str) -> Outcome<Member> {
        match rule.members.get(key) {
            Some(&member) => Ok(member),
            None => Ok(Member {
                term: self.undeclared(rule, key)?,
                is_declared: false,
                is_required: false,
            }),
        }
    }

    fn undeclared(&mut self, rule: &Objects<'a>, key: &str) -> Outcome<Term> {
        self.budget.spend(rule.others.len())?;
        self.budget.read(key, rule.others.len())?;
        rule.others.iter().try_fold(Term::ANY, |term, &(keys, more)| {
            if self.languages.contains(keys, key) { self.both(term, more) } else { Ok(term) }
        })
    }

    pub fn unite(&mut self, mut a: Shape<'a>, b: &Shape<'a>) -> Outcome<Shape<'a>> {
        self.budget.spend(
            1 + b.words.len() + (a.rules() + a.notes.len()) * (b.rules() + b.notes.len()) / 8,
        )?;
        a.constants = core::array::from_fn(|it| a.constants[it] || b.constants[it]);
        extend_new(&mut a.notes, &b.notes);
        add_rules(&mut a.numbers, &b.numbers, Some(Numbers::default()));
        add_rules(&mut a.strings, &b.strings, Some(Strings::ANY));
        a.words.extend(&b.words);
        if a.strings == [Strings::ANY] {
            a.words.clear();
        }
        // A narrower rule is not idle if it evaluates more.
        let may_absorb = !self.scopes.has_unevaluated;
        add_rules(&mut a.arrays, &b.arrays, may_absorb.then_some(Arrays::ANY));
        for rule in &b.objects {
            // To merge two clauses, each fact of one is looked for in the other.
            let facts = a.objects.iter().filter(|it| it.has_only_clauses()).map(Objects::weight);
            self.budget.spend(rule.weight().saturating_mul(1 + facts.max().unwrap_or(0) / 64))?;
            if !a.objects.iter_mut().any(|other| distribute(other, rule)) {
                add_rules(
                    &mut a.objects,
                    core::slice::from_ref(rule),
                    may_absorb.then(Objects::default),
                );
            }
        }
        Ok(a)
    }
}

fn add_rules<T: Clone + PartialEq>(rules: &mut Vec<T>, more: &[T], widest: Option<T>) {
    extend_new(rules, more);
    if let Some(widest) = widest.filter(|widest| rules.contains(widest)) {
        *rules = alloc::vec![widest];
    }
}

/// Widens `rule` to its union with `other`, if a few clauses can say that.
fn distribute<'a>(rule: &mut Objects<'a>, other: &Objects<'a>) -> bool {
    let (ours, theirs) = (rule.clauses.len(), other.clauses.len());
    let is_small = ours * theirs <= MAX_DISTRIBUTED.max(ours).max(theirs);
    if !(is_small && rule.has_only_clauses() && other.has_only_clauses()) {
        return false;
    }
    for ours in take(&mut rule.clauses) {
        for theirs in &other.clauses {
            let mut clause = ours.clone();
            extend_new(&mut clause, theirs);
            rule.clauses.push(clause);
        }
    }
    true
}

fn both_numbers(mut a: Numbers, b: &Numbers) -> Option<Numbers> {
    let tighten =
        |ours: &mut Option<Bound>, theirs: &Option<Bound>, inwards| match (&mut *ours, theirs) {
            (Some(ours), Some(theirs)) if ours.value == theirs.value => {
                ours.is_exclusive |= theirs.is_exclusive;
                ours.is_rounded |= theirs.is_rounded;
            }
            (Some(ours), Some(theirs)) if ours.value.cmp(&theirs.value) == inwards => {}
            (_, Some(_)) => ours.clone_from(theirs),
            (_, None) => {}
        };
    tighten(&mut a.min, &b.min, core::cmp::Ordering::Greater);
    tighten(&mut a.max, &b.max, core::cmp::Ordering::Less);
    a.is_integer |= b.is_integer;
    extend_new(&mut a.divisors, &b.divisors);
    let is_possible = match (&a.min, &a.max) {
        (Some(min), Some(max)) if min.value >= max.value => a.contains(&min.value),
        _ => true,
    };
    // No multiple of a step can avoid being a multiple of that step's divisors.
    let one = a.is_integer.then(|| crate::decimal::Decimal::new(1, 0));
    let mut steps = a.divisors.iter().filter(|it| it.divides).map(|it| &it.step).chain(&one);
    let clashes =
        steps.any(|step| a.divisors.iter().any(|it| !it.divides && step.is_multiple_of(&it.step)));
    (is_possible && !clashes).then_some(a)
}
