//! Objects: the declared members in their order, then any others.
//!
//! A key that the schema names without declaring it, as in `required`, has no place in the order. A
//! few such keys may come anywhere among the undeclared ones, each only once.

use alloc::vec;
use alloc::vec::Vec;

use super::Emitter;
use super::lists::{Progress, Step};
use super::undeclared::Region;
use crate::collections::{Map, extend_new};
use crate::error::{Departure, Outcome};
use crate::graph::Expr;
use crate::reduce::shape::{Count, Fact, Member, Objects, Term};

/// With more loose keys than this, their subsets are too many, and they are put in order.
pub const MAX_LOOSE: usize = 4;
/// Into how many cases a member's value may be split, by the clauses that it meets.
const MAX_CASES: usize = 16;

pub struct Plan<'r, 'a> {
    pub rule: &'r Objects<'a>,
    /// Every key that the rule names, in ascending order.
    pub named: Vec<&'a str>,
    /// The first `ordered` come in order, and the rest are loose. None is impossible.
    members: Map<&'a str, Member>,
    pub ordered: u32,
    pub size: Count,
    pub regions: Vec<Region>,
}

impl Plan<'_, '_> {
    /// Whether the member is still to come. Once it is not, a clause that is open has seen it.
    fn is_ahead(&self, index: usize, state: &Progress) -> bool {
        match (index as u32).checked_sub(self.ordered) {
            Some(loose) => state.used >> loose & 1 == 0,
            None => index as u32 >= state.place,
        }
    }

    /// Whether the fact can yet come true, or, if `is_ending`, is true if no more members come.
    fn may_hold(&self, fact: Fact<'_>, state: &Progress, is_ending: bool) -> bool {
        let place = |key| self.members.get_index_of(key);
        match fact {
            Fact::Lacks(key) => place(key).is_none_or(|index| self.is_ahead(index, state)),
            Fact::Has(key, _) => {
                !is_ending && place(key).is_some_and(|it| self.is_ahead(it, state))
            }
            Fact::HasSome(..) => !is_ending,
        }
    }

    fn clauses_may_hold(&self, state: &Progress, is_ending: bool) -> bool {
        let mut open = state.conditions.iter().map(|&it| &self.rule.clauses[it as usize]);
        open.all(|clause| clause.iter().any(|&fact| self.may_hold(fact, state, is_ending)))
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn object(&mut self, rule: &Objects<'a>) -> Outcome<Expr> {
        let plan = self.plan(rule)?;
        let start = Progress {
            conditions: (0..rule.clauses.len() as u32).collect(),
            ..Progress::default()
        };
        let last_required =
            plan.members.values().take(plan.ordered as usize).rposition(|it| it.is_required);
        self.list(["{", "}"], start, &mut |this, state| {
            let open = state.conditions.iter().map(|&it| rule.clauses[it as usize].len());
            this.budget.spend(open.sum())?;
            let mut step = Step::default();
            if plan.clauses_may_hold(state, false) {
                let mut needed =
                    last_required.into_iter().chain(plan.ordered as usize..plan.members.len());
                step.may_end = !needed
                    .any(|it| plan.members[it].is_required && plan.is_ahead(it, state))
                    && plan.size.contains(state.count)
                    && plan.clauses_may_hold(state, true);
                this.object_step(&plan, state, &mut step)?;
            }
            Ok(step)
        })
    }

    fn plan<'r>(&mut self, rule: &'r Objects<'a>) -> Outcome<Plan<'r, 'a>> {
        let mut named = rule.members.clone();
        for &fact in rule.clauses.iter().flatten() {
            if let Fact::Lacks(key) | Fact::Has(key, _) = fact {
                named.insert(key, self.reducer.member(rule, key)?);
            }
        }
        // An object that declares no key is a map, which would be of no use without any.
        let is_strict = !self.options.undeclared_keys && named.values().any(|it| it.is_declared);
        let regions = self.regions(rule, is_strict)?;
        let mut keys: Vec<_> = named.keys().copied().collect();
        keys.sort_unstable();
        let is_invited =
            |key: &str| rule.others.iter().any(|it| self.reducer.languages.contains(it.0, key));
        named.retain(|key, it| {
            it.is_required
                || it.term != Term::NONE && (it.is_declared || !is_strict || is_invited(key))
        });
        let mut members: Map<_, _> =
            named.iter().filter(|it| it.1.is_declared).map(|it| (*it.0, *it.1)).collect();
        let declared = members.len();
        members.extend(named);
        let ordered =
            if members.len() - declared > MAX_LOOSE { members.len() } else { declared } as u32;
        let is_beyond_reach = |max: u32| regions.is_empty() && max as usize >= members.len();
        let required = members.values().filter(|it| it.is_required).count() as u32;
        let size = Count {
            min: if rule.size.min > required { rule.size.min } else { 0 },
            max: rule.size.max.filter(|&max| !is_beyond_reach(max)),
        };
        Ok(Plan { rule, named: keys, members, ordered, size, regions })
    }

    fn object_step(
        &mut self,
        plan: &Plan<'_, 'a>,
        state: &Progress,
        step: &mut Step,
    ) -> Outcome<()> {
        let Some(count) = plan.size.after(state.count) else { return Ok(()) };
        let next = Progress { count, ..state.clone() };
        if state.place < plan.ordered {
            let (index, place) = (state.place as usize, state.place + 1);
            if let Some((&key, _)) = plan.members.get_index(index).filter(|it| !it.1.is_required) {
                let mut skip = Progress { place, ..state.clone() };
                let is_met =
                    |clause: u32| plan.rule.clauses[clause as usize].contains(&Fact::Lacks(key));
                skip.conditions.retain(|&clause| !is_met(clause));
                step.skip = Some(skip);
            }
            return self.named_member(plan, index, Progress { place, ..next }, step);
        }
        for (bit, index) in (plan.ordered as usize..plan.members.len()).enumerate() {
            if plan.is_ahead(index, state) {
                self.named_member(
                    plan,
                    index,
                    Progress { used: state.used | 1 << bit, ..next.clone() },
                    step,
                )?;
            }
        }
        let is_plain = step.elements.is_empty() && state.conditions.is_empty();
        self.undeclared_members(plan, state, is_plain, step)
    }

    fn named_member(
        &mut self,
        plan: &Plan<'_, 'a>,
        index: usize,
        next: Progress,
        step: &mut Step,
    ) -> Outcome<()> {
        let Some((&key, member)) = plan.members.get_index(index) else { return Ok(()) };
        let offers = offers(plan.rule, &next, |fact| match fact {
            Fact::Has(name, _) => name == key,
            Fact::HasSome(keys, _) => self.reducer.languages.contains(keys, key),
            Fact::Lacks(_) => false,
        });
        self.budget.read(key, 1)?;
        let key = self.quoted(key);
        for (term, conditions) in self.cases(member.term, &next.conditions, &offers)? {
            step.elements.push((self.member(key, term), Some(Progress { conditions, ..next })));
        }
        Ok(())
    }

    pub(super) fn member(&mut self, key: Expr, term: Term) -> Expr {
        let parts = [key, self.separator(":"), self.value(term)];
        self.graph.sequence(&parts)
    }

    /// The values of `term`, and then those of them that meet more clauses, each with the clauses
    /// that stay open.
    pub(super) fn cases(
        &mut self,
        term: Term,
        open: &[u32],
        offers: &[(u32, Term)],
    ) -> Outcome<Vec<(Term, Vec<u32>)>> {
        let mut cases = vec![(term, open.to_vec())];
        // First come the offers that every value meets, and so split nothing.
        for may_split in [false, true] {
            for &(clause, wanted) in offers {
                for index in 0..cases.len() {
                    let (term, open) = &mut cases[index];
                    let Ok(place) = open.binary_search(&clause) else { continue };
                    self.budget.spend(1 + open.len() / 4)?;
                    if self.reducer.implies(*term, wanted)? {
                        open.remove(place);
                    } else if may_split {
                        let mut case = (self.reducer.both(*term, wanted)?, open.clone());
                        case.1.remove(place);
                        if self.is_empty(case.0)? {
                            continue;
                        } else if cases.len() < MAX_CASES {
                            extend_new(&mut cases, &[case]);
                        } else {
                            // The last case goes on to meet all that it can.
                            self.depart("oneOf", Departure::Combinations);
                            if index == MAX_CASES - 1 {
                                cases[index] = case;
                            }
                        }
                    }
                }
            }
        }
        Ok(cases)
    }
}

/// The open clauses that a member can meet, each with what its value must be for that.
pub fn offers(
    rule: &Objects<'_>,
    state: &Progress,
    concerns: impl Fn(Fact<'_>) -> bool,
) -> Vec<(u32, Term)> {
    let mut offers = Vec::new();
    for &clause in &state.conditions {
        for &fact in rule.clauses[clause as usize].iter().filter(|&&fact| concerns(fact)) {
            if let Fact::Has(_, term) | Fact::HasSome(_, term) = fact {
                offers.push((clause, term));
            }
        }
    }
    offers
}
