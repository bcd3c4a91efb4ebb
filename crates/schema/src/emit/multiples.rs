//! `multipleOf`, for steps that are large and for those that floats cannot hold.
//!
//! Most validators divide floats and ask for a whole quotient, so that 0.07 is no multiple of 0.01.
//! By default, only the multiples that pass that test too are allowed.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Emitter;
use super::digits::Numerals;
use crate::decimal::{Decimal, SAFE_DIGITS};
use crate::error::{Departure, Outcome};
use crate::reduce::shape::{Divisor, Numbers};
use crate::text::Language;

/// The most remainders to follow, over all of a rule's steps.
const MAX_REMAINDERS: u64 = 128;
/// How many multiples are listed one by one. Those of a small step share far more of their digits.
const LISTED: u64 = 1000;
const LISTED_OF_SMALL_STEP: u64 = 10_001;

impl Emitter<'_> {
    /// The numerals of a rule that has divisors, and a minimum that is not negative.
    pub(super) fn multiples(
        &mut self,
        rule: &Numbers,
        numerals: Numerals<'_>,
    ) -> Outcome<(Language, Option<Departure>)> {
        let mut steps = rule.divisors.iter().filter(|it| it.divides).map(|it| it.step.clone());
        let unit = if rule.is_integer { Some(Decimal::new(1, 0)) } else { steps.next() };
        let step =
            unit.clone().and_then(|unit| steps.try_fold(unit, |a, b| common_multiple(&a, &b)));
        if unit.is_some() && step.is_none() {
            return Ok((Language::NONE, Some(Departure::Multiples)));
        }
        // Every multiple of `sure` is exact as a float, and so is its quotient by each step.
        let is_trusted = self.options.decimal_multiples;
        let are_benign = rule.divisors.iter().all(|it| !it.divides || is_benign(&it.step));
        let sure = if is_trusted {
            step.clone()
        } else {
            step.as_ref().and_then(dyadic_multiple).filter(|_| are_benign)
        };
        let mut divisors: Vec<_> = rule.divisors.iter().filter(|it| !it.divides).cloned().collect();
        divisors.extend(sure.clone().map(|step| Divisor { step, divides: true }));
        let is_followed =
            (sure.is_some() || step.is_none()) && remainders(&divisors) <= MAX_REMAINDERS;
        let mut language = Language::NONE;
        if is_followed {
            language = self
                .reducer
                .languages
                .add(Numerals { divisors: &divisors, ..numerals }.automaton(self.budget)?);
        }
        let Some(step) = step.filter(|step| !is_followed || sure.as_ref() != Some(step)) else {
            return Ok((language, (!is_followed).then_some(Departure::Multiples)));
        };
        let (listed, departure) = self.listed_multiples(rule, &step, numerals.min.value.clone())?;
        Ok((self.reducer.languages.or(language, listed)?, departure))
    }

    fn listed_multiples(
        &mut self,
        rule: &Numbers,
        step: &Decimal,
        min: Decimal,
    ) -> Outcome<(Language, Option<Departure>)> {
        let (exponent, units) = (step.exponent(), significand(step));
        let is_small = units <= MAX_REMAINDERS;
        let first = min.units(exponent).map_or(u64::MAX, |min| min / units);
        let mut departure =
            Some(if is_small { Departure::DecimalMultiples } else { Departure::Multiples });
        let (mut numerals, mut has_failed): (Vec<String>, _) = (Vec::new(), false);
        for factor in
            first..=first.saturating_add(if is_small { LISTED_OF_SMALL_STEP } else { LISTED })
        {
            self.budget.spend(8 * rule.divisors.len())?;
            let Some(value) = factor.checked_mul(units).map(|it| Decimal::new(it, exponent)) else {
                break;
            };
            if rule.max.as_ref().is_some_and(|max| value > max.value) {
                departure = None;
                break;
            } else if value.len().max(value.point) > SAFE_DIGITS || !rule.contains(&value) {
                continue;
            } else if !self.options.decimal_multiples && !passes_in_floats(rule, &value) {
                has_failed = true;
                continue;
            }
            let (shortest, places) = (value.plain(), (-value.exponent()).max(0));
            let point = if places == 0 { "." } else { "" };
            let most = if rule.is_integer { 0 } else { (-exponent).clamp(1, SAFE_DIGITS) };
            numerals.extend(
                (1..=most - places)
                    .map(|zeros| format!("{shortest}{point}{}", "0".repeat(zeros as usize))),
            );
            numerals.push(shortest);
        }
        let language = self
            .reducer
            .languages
            .words(&mut numerals.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok((language, if has_failed { Some(Departure::DecimalMultiples) } else { departure }))
    }
}

/// Whether each quotient is whole just where it should be, when floats are divided.
pub fn passes_in_floats(rule: &Numbers, value: &Decimal) -> bool {
    rule.divisors.iter().all(|Divisor { step, divides }| {
        let quotient = value.to_float().zip(step.to_float()).map(|(value, step)| value / step);
        let is_whole = |quotient: f64| quotient >= 2e18 || quotient as u64 as f64 == quotient;
        quotient.is_some_and(|quotient| is_whole(quotient) == *divides)
    })
}

fn significand(step: &Decimal) -> u64 {
    step.units(step.exponent()).unwrap_or(u64::MAX)
}

fn remainders(divisors: &[Divisor]) -> u64 {
    divisors.iter().map(|it| significand(&it.step)).fold(1, u64::saturating_mul)
}

fn common_multiple(a: &Decimal, b: &Decimal) -> Option<Decimal> {
    let exponent = a.exponent().min(b.exponent());
    let (a, b) = (a.units(exponent)?, b.units(exponent)?);
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some(Decimal::new((a / divisor).checked_mul(b)?, exponent)).filter(|it| it.len() <= SAFE_DIGITS)
}

/// The least multiple of the step that is a whole number of halves, quarters or the like.
fn dyadic_multiple(step: &Decimal) -> Option<Decimal> {
    let places = (-step.exponent()).max(0);
    common_multiple(step, &Decimal::new(5u64.checked_pow(places as u32)?, -places))
}

/// Whether the step's float is within 2⁻⁵⁴ of it. Then dividing an exact multiple by that float
/// errs by less than half the gap between floats, and rounds to the true quotient.
fn is_benign(step: &Decimal) -> bool {
    let error = || {
        let bits = step.to_float()?.to_bits();
        let (mantissa, shift) =
            (bits & ((1 << 52) - 1) | 1 << 52, 1075u32.checked_sub((bits >> 52) as u32)?);
        let places = step.exponent().min(0);
        let float = u128::from(mantissa).checked_mul(10u128.checked_pow(places.unsigned_abs())?)?;
        let exact = u128::from(step.units(places)?).checked_mul(1u128.checked_shl(shift)?)?;
        Some(float.abs_diff(exact) <= exact >> 54)
    };
    error().unwrap_or(false)
}
