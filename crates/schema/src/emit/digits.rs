//! An automaton for the numerals of a range of magnitudes, with no sign and no exponent.

use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::budget::Budget;
use crate::error::Outcome;
use crate::reduce::shape::{Bound, Divisor};
use crate::text::dfa::{Dfa, State};

const MAX_STATES: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Numerals<'n> {
    pub min: &'n Bound,
    pub max: Option<&'n Bound>,
    /// Each has few enough units to follow its remainders.
    pub divisors: &'n [Divisor],
    /// The most digits before the point.
    pub whole_digits: i32,
    /// The most digits of a numeral that has a point, not counting a zero before it.
    pub all_digits: i32,
}

/// The digits so far, without some zeros at their end, modulo a step's significant digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Remainder {
    value: u64,
    /// How many zeros were left out, up to as many as end the step.
    zeros: i32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reading {
    /// Digits so far. A lone zero before the point has none.
    digits: i32,
    phase: Phase,
    /// How the digits so far compare with the first digits of each bound.
    orders: [Ordering; 2],
    /// `None` once the number is too fine to be a multiple.
    remainders: Vec<Option<Remainder>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Start,
    Whole,
    Point,
    /// With how many digits follow the point, for as long as that matters.
    Fraction(i32),
}

impl Numerals<'_> {
    pub fn automaton(&self, budget: &Budget) -> Outcome<Dfa> {
        let zero = |it: &Divisor| Some(Remainder { value: 0, zeros: it.step.exponent().max(0) });
        let remainders = self.divisors.iter().map(zero).collect();
        let orders =
            [Ordering::Equal, if self.max.is_some() { Ordering::Equal } else { Ordering::Less }];
        let start = Reading { digits: 0, phase: Phase::Start, orders, remainders };
        Dfa::explore(Some(start), MAX_STATES, budget, |reading| {
            let mut state = State::new(reading.as_ref().is_some_and(|it| self.is_final(it)));
            state.lead(0, None);
            if let Some(reading) = reading {
                state.lead('.'.into(), self.after_point(reading));
                state.lead('/'.into(), None);
                (0..10)
                    .for_each(|it| state.lead(u32::from(b'0' + it), self.after_digit(reading, it)));
                state.lead(':'.into(), None);
            }
            Ok(state)
        })
    }

    fn bounds(&self) -> impl Iterator<Item = (usize, &Bound)> {
        [self.min].into_iter().chain(self.max).enumerate()
    }

    /// The orders once the whole part is known to have ended.
    fn settled_orders(&self, reading: &Reading) -> [Ordering; 2] {
        let mut orders = reading.orders;
        for (side, bound) in self.bounds().filter(|_| reading.phase == Phase::Whole) {
            orders[side] = reading.digits.cmp(&bound.value.point.max(0)).then(orders[side]);
        }
        orders
    }

    fn after_point(&self, reading: &Reading) -> Option<Reading> {
        let has_room = reading.phase == Phase::Whole && reading.digits < self.all_digits;
        let next = Reading {
            phase: Phase::Point,
            orders: self.settled_orders(reading),
            ..reading.clone()
        };
        (has_room && is_within(next.orders)).then_some(next)
    }

    fn after_digit(&self, reading: &Reading, digit: u8) -> Option<Reading> {
        let mut next = Reading { digits: reading.digits + 1, ..reading.clone() };
        let places = match reading.phase {
            Phase::Start if digit == 0 => {
                return Some(Reading { phase: Phase::Whole, ..reading.clone() });
            }
            Phase::Whole if reading.digits == 0 => return None,
            Phase::Start | Phase::Whole => 0,
            Phase::Point => 1,
            Phase::Fraction(places) => places + 1,
        };
        for (side, Bound { value, .. }) in self.bounds() {
            let power = if places == 0 { value.point - next.digits } else { -places };
            next.orders[side] = next.orders[side].then(digit.cmp(&value.digit(power)));
            if places == 0 && next.digits > value.point {
                next.orders[side] = Ordering::Greater;
            }
        }
        for (remainder, divisor) in next.remainders.iter_mut().zip(self.divisors) {
            *remainder = remainder.and_then(|it| it.after(digit, places, divisor));
        }
        if places == 0 {
            next.phase = Phase::Whole;
            let most = self.max.map_or(i32::MAX, |max| max.value.point).min(self.whole_digits);
            return (next.digits <= most).then_some(next);
        }
        let finest = self.divisors.iter().map(|it| -it.step.exponent()).fold(0, i32::max);
        let is_tied = self.bounds().any(|(side, _)| next.orders[side] == Ordering::Equal);
        next.phase = Phase::Fraction(if is_tied { places } else { places.min(finest) });
        (next.digits <= self.all_digits && is_within(next.orders)).then_some(next)
    }

    fn is_final(&self, reading: &Reading) -> bool {
        let places = match reading.phase {
            Phase::Start | Phase::Point => return false,
            Phase::Whole => 0,
            Phase::Fraction(places) => places,
        };
        let orders = self.settled_orders(reading);
        let respects = |(side, bound): (usize, &Bound)| {
            let has_more = !bound.value.is_zero() && bound.value.exponent() < -places;
            match orders[side].then(if has_more { Ordering::Less } else { Ordering::Equal }) {
                Ordering::Equal => !bound.is_exclusive,
                order => order == [Ordering::Greater, Ordering::Less][side],
            }
        };
        let agrees = |(remainder, divisor): (&Option<Remainder>, &Divisor)| {
            let mut padding = places + 1..=-divisor.step.exponent();
            let padded =
                remainder.and_then(|it| padding.try_fold(it, |it, at| it.after(0, at, divisor)));
            (padded == Some(Remainder { value: 0, zeros: divisor.step.exponent().max(0) }))
                == divisor.divides
        };
        self.bounds().all(respects) && reading.remainders.iter().zip(self.divisors).all(agrees)
    }
}

fn is_within([min, max]: [Ordering; 2]) -> bool {
    min != Ordering::Less && max != Ordering::Greater
}

impl Remainder {
    /// `places` is the digit's place after the point, or 0 if it comes before.
    fn after(self, digit: u8, places: i32, Divisor { step, .. }: &Divisor) -> Option<Self> {
        let modulus = step.units(step.exponent())?;
        let shifted = |times| (0..times).fold(self.value, |value, _| value * 10 % modulus);
        match digit {
            _ if places > (-step.exponent()).max(0) => (digit == 0).then_some(self),
            0 if self.zeros < step.exponent() => Some(Self { zeros: self.zeros + 1, ..self }),
            0 => Some(Self { value: shifted(1), ..self }),
            _ => Some(Self {
                value: (shifted(self.zeros + 1) + u64::from(digit)) % modulus,
                zeros: 0,
            }),
        }
    }
}
