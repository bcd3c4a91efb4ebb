//! Numbers, with few enough digits that they keep their bounds once they are rounded to floats.

use alloc::vec::Vec;

use super::Emitter;
use super::arrays::BUCKETS;
use super::digits::Numerals;
use super::multiples::passes_in_floats;
use super::spelling::Spelling;
use crate::decimal::{Decimal, SAFE_DIGITS};
use crate::error::{Departure, Outcome};
use crate::graph::Expr;
use crate::reduce::shape::{Bound, Numbers, Strings};
use crate::text::chars::Chars;

/// Enough for a 64-bit integer, and for the fraction of any float that is printed without exponent.
const DIGITS: i32 = 20;
/// Larger numbers would be infinite as floats.
const MAX_POINT: i32 = 308;

type Emitted = (Expr, Option<Departure>);

impl Emitter<'_> {
    /// The rule's numbers, or those of its integers that end in this bucket's digits.
    pub(super) fn numbers(&mut self, rule: &Numbers, bucket: Option<u32>) -> Outcome<Expr> {
        let key = (rule.clone(), bucket);
        if !self.numbers.contains_key(&key) {
            let emitted = match rule.only().filter(|_| bucket.is_none()) {
                Some(only) => self.only_number(rule, only),
                None => self.signed(rule, bucket)?,
            };
            self.numbers.insert(key.clone(), emitted);
        }
        let (numbers, departure) = self.numbers[&key];
        if let Some(departure) = departure {
            self.depart("multipleOf", departure);
        }
        Ok(numbers)
    }

    fn only_number(&mut self, rule: &Numbers, Bound { value, is_rounded, .. }: &Bound) -> Emitted {
        let are_whole =
            rule.divisors.iter().all(|it| it.step.is_integer()) && value.point <= SAFE_DIGITS;
        if !(are_whole || self.options.decimal_multiples || passes_in_floats(rule, value)) {
            return (Expr::NEVER, Some(Departure::DecimalMultiples));
        } else if *is_rounded || value.point < -DIGITS {
            if rule.is_integer || value.point > MAX_POINT {
                return (Expr::NEVER, Some(Departure::LargeNumbers));
            }
            return (self.graph.text(&value.scientific()), None);
        }
        let may_have_point = !rule.is_integer && value.is_integer() && value.point <= SAFE_DIGITS;
        let point = self.graph.text(if may_have_point { ".0" } else { "" });
        let point = self.graph.optional(point);
        (self.graph.after(&value.plain(), point), None)
    }

    fn signed(&mut self, rule: &Numbers, bucket: Option<u32>) -> Outcome<Emitted> {
        let zero = Decimal::default();
        let at = |value: &Decimal| Bound {
            value: value.clone(),
            is_exclusive: false,
            is_rounded: false,
        };
        let negated = |bound: &Option<Bound>| {
            bound.clone().map(|it| Bound { value: it.value.negated(), ..it })
        };
        let mirrored = Numbers { min: negated(&rule.max), max: negated(&rule.min), ..rule.clone() };
        // Parsers read -0 as a float, so it is no integer here.
        let least_negative = at(&Decimal::new(rule.is_integer.into(), 0));
        let (mut options, mut departure) = (Vec::new(), None);
        for (sign, side, least) in [("", rule, at(&zero)), ("-", &mirrored, least_negative)] {
            let min = side.min.clone().filter(|min| min.value >= least.value).unwrap_or(least);
            let is_too_low =
                |max: &Bound| max.value < min.value || max.value.is_zero() && sign == "-";
            if side.max.as_ref().is_some_and(is_too_low) {
                continue;
            }
            let is_fragile = min.is_exclusive || min.is_rounded || !rule.divisors.is_empty();
            if min.value.point >= MAX_POINT || is_fragile && min.value.point > SAFE_DIGITS {
                departure = Some(Departure::LargeNumbers);
            }
            if min.value.point < MAX_POINT {
                let max = side.max.clone().map(|max| safely(max, false));
                let (magnitudes, more) =
                    self.magnitudes(Numbers { max, ..side.clone() }, safely(min, true), bucket)?;
                options.push(self.graph.after(sign, magnitudes));
                departure = departure.or(more);
            }
        }
        Ok((self.graph.choice(&options), departure))
    }

    fn magnitudes(&mut self, rule: Numbers, min: Bound, bucket: Option<u32>) -> Outcome<Emitted> {
        let rule = Numbers { min: Some(min.clone()), ..rule };
        let is_unbounded = rule.max.is_none() && !min.is_exclusive && rule.divisors.is_empty();
        let is_from_one = rule.is_integer && min.value == Decimal::new(1, 0);
        if is_unbounded && bucket.is_none() && (min.value.is_zero() || is_from_one) {
            return Ok((self.any_magnitude(rule.is_integer, is_from_one), None));
        }
        let numerals = numerals(&rule, &min);
        let (mut language, departure) = match rule.divisors[..] {
            [] => (self.reducer.languages.add(numerals.automaton(self.budget)?), None),
            _ => self.multiples(&rule, numerals)?,
        };
        if let Some(index) = bucket {
            let bucket = self.bucket(index, BUCKETS);
            language = self.reducer.languages.and(language, bucket)?;
        }
        let options =
            [self.text(Strings::of(language), Spelling::Bare)?, self.with_exponents(&rule, &min)];
        Ok((self.graph.choice(&options), departure))
    }

    fn digits(&mut self, first: char, most: i32) -> Expr {
        let [first, digit] =
            [first, '0'].map(|first| self.graph.class(&Chars::of(&[(first, '9')])));
        let rest = self.graph.repeat(digit, 0, Some(most as u32 - 1));
        self.graph.sequence(&[first, rest])
    }

    fn optional_fraction(&mut self) -> Expr {
        let digits = self.digits('0', DIGITS);
        let fraction = self.graph.after(".", digits);
        self.graph.optional(fraction)
    }

    fn exponent(&mut self, signs: &[&str], digits: Expr) -> Expr {
        let signs: Vec<_> = signs.iter().map(|sign| self.graph.text(sign)).collect();
        let parts = [
            self.graph.class(&Chars::of(&[('E', 'E'), ('e', 'e')])),
            self.graph.choice(&signs),
            digits,
        ];
        self.graph.sequence(&parts)
    }

    fn any_magnitude(&mut self, is_integer: bool, is_from_one: bool) -> Expr {
        let zero = if is_from_one { Expr::NEVER } else { self.graph.text("0") };
        let whole = self.digits('1', DIGITS);
        let whole = self.graph.choice(&[zero, whole]);
        if is_integer {
            return whole;
        }
        let power = self.digits('0', 2);
        let exponent = self.exponent(&["", "+", "-"], power);
        let parts = [whole, self.optional_fraction(), self.graph.optional(exponent)];
        self.graph.sequence(&parts)
    }

    /// Floats are printed with an exponent below 10⁻⁴ and from 10¹⁶ on. Each of these forms is
    /// allowed if all of its numbers are.
    fn with_exponents(&mut self, rule: &Numbers, min: &Bound) -> Expr {
        if rule.is_integer || !rule.divisors.is_empty() {
            return Expr::NEVER;
        }
        let has_small = min.value.is_zero() && rule.contains(&Decimal::new(1, -3));
        let has_large = rule.max.is_none() && rule.contains(&Decimal::new(1, 10));
        let (zero, tens) = (self.graph.text("0"), self.digits('1', 1));
        let parts = [tens, self.digits('0', 1)];
        let large = self.graph.sequence(&parts);
        let parts = [self.graph.optional(zero), self.digits('4', 1)];
        let small = self.graph.sequence(&parts);
        let small = self.graph.choice(&[small, large]);
        let exponents = [
            self.exponent(if has_small { &["-"] } else { &[] }, small),
            self.exponent(if has_large { &["", "+"] } else { &[] }, large),
        ];
        let parts = [tens, self.optional_fraction(), self.graph.choice(&exponents)];
        self.graph.sequence(&parts)
    }
}

fn numerals<'n>(rule: &'n Numbers, min: &'n Bound) -> Numerals<'n> {
    let max = rule.max.as_ref();
    // Rounding keeps the order of numbers, but may make two equal unless they have few digits.
    let is_strict =
        min.is_exclusive && !min.value.is_zero() || max.is_some_and(|it| it.is_exclusive);
    let leading_zeros = max.map_or(0, |max| (-max.value.point).clamp(0, MAX_POINT - DIGITS));
    // A bound past 2⁵³ may be an integer that no float equals, and a fraction near it would round.
    let is_large = [min].into_iter().chain(max).any(|it| it.value.point > SAFE_DIGITS);
    let (whole_digits, all_digits) = if rule.divisors.is_empty() {
        let all = if is_strict || is_large { SAFE_DIGITS } else { DIGITS };
        (DIGITS.max(min.value.point + 1), all + leading_zeros)
    } else {
        // A quotient must have digits left to show that it is not whole.
        let fineness = rule.divisors.iter().filter(|it| !it.divides).map(|it| -it.step.exponent());
        let digits = SAFE_DIGITS - fineness.fold(0, i32::max);
        (digits, digits)
    };
    Numerals {
        min,
        max,
        divisors: &[],
        whole_digits,
        all_digits: if rule.is_integer { 0 } else { all_digits },
    }
}

/// Moves a bound inwards by a unit of its 14th digit, if rounding could take a number past it.
fn safely(bound: Bound, is_min: bool) -> Bound {
    let Bound { value, is_exclusive, is_rounded } = &bound;
    if !(*is_exclusive || *is_rounded) || value.len().max(value.point) <= SAFE_DIGITS {
        return bound;
    }
    let exponent = value.point - (SAFE_DIGITS - 1);
    let units = value.units(exponent).unwrap_or(1);
    let value = Decimal::new(if is_min { units + 2 } else { units - 1 }, exponent);
    Bound { value, is_exclusive: false, is_rounded: false }
}
