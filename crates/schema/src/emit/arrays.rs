//! Arrays: tuples, lengths, `contains` and `uniqueItems`.

use alloc::vec;
use alloc::vec::Vec;

use super::Emitter;
use super::lists::{Progress, Step};
use crate::collections::{Map, extend_new};
use crate::decimal::Decimal;
use crate::error::{Departure, Outcome};
use crate::graph::Expr;
use crate::reduce::shape::{Arrays, Bound, Count, Divisor, Numbers, Shape, Strings, Term, Type};

/// With more bins than this, their subsets are too many, and they are used in order.
const MAX_UNORDERED: usize = 8;
/// The widest range of integers that may get a bin for each.
const MAX_LISTED: usize = 128;
pub const BUCKETS: u32 = 6;

/// Values that equal none of any other bin. A unique array takes at most one item from each.
enum Bin<'a> {
    Values(Shape<'a>),
    /// The strings that end in a certain way and, if the flag is set, the integers that do.
    Bucket(u32, bool),
}

struct Plan<'r, 'a> {
    rule: &'r Arrays,
    bins: Vec<Bin<'a>>,
    binned: Map<(Term, usize), Expr>,
    /// Past this index, items differ only in their count.
    uniform: u32,
}

impl<'a> Emitter<'a> {
    pub(super) fn array(&mut self, rule: &Arrays) -> Outcome<Expr> {
        let uniform =
            rule.tallies.iter().map(|it| it.first).fold(rule.prefix.len() as u32, u32::max);
        let mut plan = Plan { rule, bins: Vec::new(), binned: Map::default(), uniform };
        if let Some(keyword) = rule.unique.filter(|_| rule.length.max.is_none_or(|max| max > 1)) {
            let is_exact;
            (plan.bins, is_exact) = self.bins(rule)?;
            if !is_exact {
                self.departures.insert((keyword, Departure::UniqueItems));
            }
            if plan.bins.len() > MAX_UNORDERED {
                self.departures.insert((keyword, Departure::UniqueInOrder));
            }
        }
        let start = Progress { conditions: vec![0; rule.tallies.len()], ..Progress::default() };
        self.list(["[", "]"], start, &mut |this, state| this.array_step(&mut plan, state))
    }

    fn array_step(&mut self, plan: &mut Plan<'_, 'a>, state: &Progress) -> Outcome<Step> {
        let Plan { rule, uniform, .. } = *plan;
        let mut tallies = rule.tallies.iter().zip(&state.conditions);
        let are_met = tallies.all(|(tally, &count)| tally.count.contains(count));
        let mut step =
            Step { may_end: are_met && rule.length.contains(state.count), ..Step::default() };
        let are_settled = are_met && rule.tallies.iter().all(|it| it.count.max.is_none());
        if are_settled && plan.bins.is_empty() && state.count >= uniform {
            let item = self.value(rule.rest);
            step.elements.push((self.series(item, rule.length.less(state.count)), None));
            return Ok(step);
        }
        // There can be no more unique items than bins, so such a maximum need not be counted to.
        let max =
            rule.length.max.filter(|&max| plan.bins.is_empty() || (max as usize) < plan.bins.len());
        let Some(count) = Count { min: rule.length.min.max(uniform), max }.after(state.count)
        else {
            return Ok(step);
        };
        let is_ordered = plan.bins.len() > MAX_UNORDERED;
        let place = state.place as usize;
        for (term, conditions) in self.tallied_items(rule, state)? {
            let next = Progress { count, conditions, ..*state };
            if plan.bins.is_empty() {
                step.elements.push((self.value(term), Some(next)));
            } else if !is_ordered {
                for bin in (0..plan.bins.len()).filter(|bin| state.used >> bin & 1 == 0) {
                    let next = Progress { used: state.used | 1 << bin, ..next.clone() };
                    step.elements.push((self.binned(plan, term, bin)?, Some(next)));
                }
            } else if place < plan.bins.len() {
                let next = Progress { place: state.place + 1, ..next };
                step.elements.push((self.binned(plan, term, place)?, Some(next)));
                step.skip = Some(Progress { place: state.place + 1, ..state.clone() });
            }
        }
        step.elements.retain(|element| element.0 != Expr::NEVER);
        Ok(step)
    }

    /// The next item, split by which tallies count it, each part with the tallies after it.
    fn tallied_items(&mut self, rule: &Arrays, state: &Progress) -> Outcome<Vec<(Term, Vec<u32>)>> {
        let mut parts = vec![(rule.item(state.count as usize), state.conditions.clone())];
        for (index, tally) in rule.tallies.iter().enumerate().filter(|it| state.count >= it.1.first)
        {
            let before = state.conditions[index];
            // Without a maximum, it does no harm to count too few.
            let uncounted = if tally.count.max.is_some() { tally.uncounted } else { Term::ANY };
            let counted = tally.count.after(before).filter(|&after| after != before);
            let ways = [Some((uncounted, before)), counted.map(|after| (tally.counted, after))];
            for (term, mut counts) in core::mem::take(&mut parts) {
                for (kind, count) in ways.into_iter().flatten() {
                    self.budget.spend(8 + counts.len())?;
                    let term = self.reducer.both(term, kind)?;
                    counts[index] = count;
                    if !self.is_empty(term)? {
                        parts.push((term, counts.clone()));
                    }
                }
            }
        }
        Ok(parts)
    }

    /// Bins for all that the items may be, and whether each holds only one value.
    fn bins(&mut self, rule: &Arrays) -> Outcome<(Vec<Bin<'a>>, bool)> {
        let mut all = Shape::default();
        for &term in rule.prefix.iter().chain([&rule.rest]) {
            let shape = self.reducer.shape(term)?;
            self.report(&shape.notes);
            all = self.reducer.unite(all, &shape)?;
        }
        if let ([range], 1, true) = (&all.numbers[..], all.rules(), all.words.is_empty()) {
            // Bins that are used in order are better than buckets only where those are too few.
            let most = if rule.length.min > BUCKETS { MAX_LISTED } else { MAX_UNORDERED };
            if let Some(each) = each_integer(range, most) {
                all.numbers = each;
            }
        }
        let points: Option<Vec<_>> = all.numbers.iter().map(|it| it.only().cloned()).collect();
        let are_integers = points.is_none() && all.numbers.iter().all(|it| it.is_integer);
        let is_exact = points.is_some() && all.rules() == all.numbers.len();
        let none = Shape::default;
        let mut bins = Vec::new();
        for constant in (0..3).filter(|&it| all.constants[it]) {
            bins.push(Shape { constants: core::array::from_fn(|it| it == constant), ..none() });
        }
        let mut values = Vec::new();
        for point in points.iter().flatten() {
            self.budget.spend(values.len() / 8)?;
            let before = values.len();
            extend_new(&mut values, &[&point.value]);
            let numbers = Numbers {
                min: Some(point.clone()),
                max: Some(point.clone()),
                ..Numbers::default()
            };
            bins.extend(
                (values.len() > before).then(|| Shape { numbers: vec![numbers], ..none() }),
            );
        }
        let has_buckets = are_integers || !all.strings.is_empty();
        if !has_buckets {
            bins.extend(
                all.words
                    .iter()
                    .map(|&word| Shape { words: [word].into_iter().collect(), ..none() }),
            );
        }
        let any = Shape::constant(true);
        let others = [
            (points.is_none() && !are_integers, Shape { numbers: any.numbers, ..none() }),
            (!all.arrays.is_empty(), Shape { arrays: any.arrays, ..none() }),
            (!all.objects.is_empty(), Shape { objects: any.objects, ..none() }),
        ];
        bins.extend(others.into_iter().filter(|it| it.0).map(|it| it.1));
        let buckets = (0..if has_buckets { BUCKETS } else { 0 })
            .map(|index| Bin::Bucket(index, are_integers));
        Ok((bins.into_iter().map(Bin::Values).chain(buckets).collect(), is_exact))
    }

    fn binned(&mut self, plan: &mut Plan<'_, 'a>, term: Term, bin: usize) -> Outcome<Expr> {
        if let Some(&known) = plan.binned.get(&(term, bin)) {
            return Ok(known);
        }
        let (shape, mut options) = (self.reducer.shape(term)?, Vec::new());
        let values = match plan.bins[bin] {
            Bin::Values(ref values) => values.clone(),
            Bin::Bucket(index, has_integers) => {
                for rule in shape.numbers.iter().filter(|_| has_integers) {
                    // A divisor holds integers to the digits that a float keeps, where they differ.
                    let mut rule = Numbers { is_integer: true, ..rule.clone() };
                    rule.divisors.push(Divisor { step: Decimal::new(1, 0), divides: true });
                    options.push(self.numbers(&rule, Some(index))?);
                }
                Shape {
                    strings: vec![Strings::of(self.bucket(index, BUCKETS))],
                    ..Shape::default()
                }
            }
        };
        let mut values = self.reducer.intersect(values, &shape)?;
        // These go by way of a term, since an item may be an array of this very kind.
        for (kind, is_there) in [Type::Array, Type::Object].map(|it| (it, values.has(it))) {
            options.extend(is_there.then(|| self.values_of_type(term, Some(kind))));
        }
        (values.arrays, values.objects) = Default::default();
        options.push(self.shape(&values)?);
        let item = self.graph.choice(&options);
        plan.binned.insert((term, bin), item);
        Ok(item)
    }
}

/// A rule for each of the range's integers, if it has nothing else and at most `most` of them.
fn each_integer(range: &Numbers, most: usize) -> Option<Vec<Numbers>> {
    let truncated = |bound: &Option<Bound>| {
        let value = &bound.as_ref().filter(|_| range.is_integer)?.value;
        let magnitude = i64::from(u32::try_from(value.units(0)?).ok()?);
        Some(if value.is_negative { -magnitude } else { magnitude })
    };
    let (min, max) = (truncated(&range.min)?, truncated(&range.max)?);
    // Both ends may be excluded.
    if max - min > most as i64 + 1 {
        return None;
    }
    let only = |integer: i64| {
        let magnitude = Decimal::new(integer.unsigned_abs(), 0);
        let value = if integer < 0 { magnitude.negated() } else { magnitude };
        let bound = Bound { value, is_exclusive: false, is_rounded: false };
        let bound = range.contains(&bound.value).then_some(bound)?;
        Some(Numbers { min: Some(bound.clone()), max: Some(bound), ..Numbers::default() })
    };
    let each: Vec<_> = (min..=max).filter_map(only).collect();
    (1..=most).contains(&each.len()).then_some(each)
}
