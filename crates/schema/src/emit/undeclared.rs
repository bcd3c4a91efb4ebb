//! The members of an object whose keys the schema does not name.
//!
//! No grammar can keep such keys from repeating, and a parser keeps the last of a kind. So a repeat
//! must never count towards `minProperties`, nor undo a member that met a clause.

use alloc::vec;
use alloc::vec::Vec;

use super::Emitter;
use super::arrays::BUCKETS;
use super::lists::{Progress, Step};
use super::objects::{MAX_LOOSE, Plan, offers};
use crate::collections::extend_new;
use crate::error::{Departure, Outcome};
use crate::graph::Expr;
use crate::reduce::shape::{Fact, Objects, Strings, Term};
use crate::text::Language;

/// As many as `Progress::used` has bits for, after the loose keys.
const MAX_BUCKETS: u32 = 60;

/// Keys that the rule treats alike, unless it names them.
#[derive(Clone)]
pub struct Region {
    keys: Language,
    term: Term,
    /// Those of the rule's languages that hold these keys.
    within: Vec<Language>,
}

impl<'a> Emitter<'a> {
    /// If `is_strict`, only keys that a pattern or `additionalProperties` provides for are allowed.
    pub(super) fn regions(&mut self, rule: &Objects<'a>, is_strict: bool) -> Outcome<Vec<Region>> {
        if rule.is_closed() || is_strict && rule.others.is_empty() {
            return Ok(Vec::new());
        }
        let mut splits = rule.others.clone();
        for &fact in rule.clauses.iter().flatten() {
            if let Fact::HasSome(keys, _) = fact {
                extend_new(&mut splits, &[(keys, Term::ANY)]);
            }
        }

        let mut regions = vec![Region { keys: Language::ALL, term: Term::ANY, within: Vec::new() }];
        for (language, term) in splits {
            for outside in core::mem::take(&mut regions) {
                self.budget.spend(8 + outside.within.len())?;
                let mut inside = outside.clone();
                inside.keys = self.reducer.languages.and(outside.keys, language)?;
                inside.term = self.reducer.both(outside.term, term)?;
                inside.within.push(language);
                let keys = self.reducer.languages.minus(outside.keys, language)?;
                regions.extend([inside, Region { keys, ..outside }]);
            }
            regions.retain(|it| it.keys != Language::NONE && it.term != Term::NONE);
        }
        regions.retain(|region| {
            !is_strict || rule.others.iter().any(|it| region.within.contains(&it.0))
        });
        Ok(regions)
    }

    /// `is_plain` says that nothing but a count is left to meet.
    pub(super) fn undeclared_members(
        &mut self,
        plan: &Plan<'_, 'a>,
        state: &Progress,
        is_plain: bool,
        step: &mut Step,
    ) -> Outcome<()> {
        let missing = plan.size.min.saturating_sub(state.count);
        let used_buckets = state.used >> MAX_LOOSE;
        if state.place > plan.ordered {
            return Ok(());
        } else if is_plain && missing <= u32::from(used_buckets == 0) {
            let member = |region: &Region| self.undeclared_member(plan, region.keys, region.term);
            let members = plan.regions.iter().map(member).collect::<Outcome<Vec<_>>>()?;
            let member = self.graph.choice(&members);
            step.elements.push((self.series(member, plan.size.less(state.count)), None));
            return Ok(());
        }
        let ways = self.ways_to_count(plan, state);
        for region in &plan.regions {
            let concerns = |fact: Fact<'_>| matches!(fact, Fact::HasSome(keys, _) if region.within.contains(&keys));
            let offers = offers(plan.rule, state, concerns);
            for (term, conditions) in self.cases(region.term, &state.conditions, &offers)? {
                // A narrower value than the region's could be undone, unless it is the last.
                let place = state.place + u32::from(term != region.term);
                if term != region.term {
                    self.depart("not", Departure::Combinations);
                }
                for &(bucket, count, used) in &ways {
                    let keys = self.reducer.languages.and(region.keys, bucket)?;
                    let next = Progress { place, count, used, conditions: conditions.clone() };
                    step.elements.push((self.undeclared_member(plan, keys, term)?, Some(next)));
                }
            }
        }
        Ok(())
    }

    /// The keys that may come next, each set with the count and the used bits after it.
    fn ways_to_count(
        &mut self,
        plan: &Plan<'_, 'a>,
        state: &Progress,
    ) -> Vec<(Language, u32, u64)> {
        let Some(count) = plan.size.after(state.count).filter(|_| !plan.regions.is_empty()) else {
            return Vec::new();
        };
        let used_buckets = state.used >> MAX_LOOSE;
        if plan.size.min.saturating_sub(state.count) <= u32::from(used_buckets == 0) {
            return vec![(Language::ALL, count, state.used)];
        }
        self.depart("minProperties", Departure::CountedKeys);
        let buckets = plan.size.min.clamp(BUCKETS, MAX_BUCKETS);
        // Many buckets have too many subsets, so they are used in order.
        let free = (0..buckets).filter(|index| used_buckets >> index & 1 == 0);
        let mut ways = Vec::new();
        for index in free.take(if buckets > BUCKETS { 1 } else { usize::MAX }) {
            let used = state.used | 1 << (MAX_LOOSE as u32 + index);
            let used = if count < plan.size.min { used } else { used % (1 << MAX_LOOSE) };
            ways.push((self.bucket(index, buckets), count, used));
        }
        if plan.size.max.is_none() && used_buckets != 0 && buckets == BUCKETS {
            // With no maximum, it does no harm to count too few.
            ways.push((Language::ALL, state.count, state.used));
        }
        ways
    }

    fn undeclared_member(
        &mut self,
        plan: &Plan<'_, 'a>,
        keys: Language,
        term: Term,
    ) -> Outcome<Expr> {
        let mut named = plan.named.clone();
        self.budget.spend(4 * named.len())?;
        named.retain(|key| self.reducer.languages.contains(keys, key));
        if !self.keys.contains_key(&(keys, named.clone())) {
            let quick =
                (keys == Language::ALL && !named.is_empty()).then(|| self.other_key(&named));
            let key = match quick.flatten() {
                Some(key) => key,
                None => {
                    let unnamed = self.reducer.languages.all_but(&mut named)?;
                    let keys = self.reducer.languages.and(keys, unnamed)?;
                    self.string(Strings::of(keys))?
                }
            };
            self.keys.insert((keys, named.clone()), key);
        }
        Ok(self.member(self.keys[&(keys, named)], term))
    }
}
