//! Exact decimal numbers, as JSON writes them.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Ordering;

/// Past the range of a 64-bit float on both sides.
const MAX_POINT: i32 = 400;
/// A decimal with this many digits survives the trip through a 64-bit float.
pub const SAFE_DIGITS: i32 = 15;

/// ± 0.`digits` × 10^`point`. The digits have no zero at either end, and zero has none at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    pub is_negative: bool,
    digits: Vec<u8>,
    pub point: i32,
}

impl Decimal {
    /// Reads a JSON number, unless it is absurdly long, large or small.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.trim_start_matches('-');
        let whole = unsigned.find('.').unwrap_or(unsigned.len()) as i32;
        let digits = unsigned.bytes().filter(u8::is_ascii_digit).map(|it| it - b'0').collect();
        let point = whole + i32::from(exponent.parse::<i16>().ok()?);
        let number = Self::normal(text.starts_with('-'), digits, point);
        (number.point.abs() <= MAX_POINT && number.len() <= MAX_POINT).then_some(number)
    }

    /// `units` × 10^`exponent`.
    pub fn new(units: u64, exponent: i32) -> Self {
        let digits: Vec<_> = units.to_string().bytes().map(|it| it - b'0').collect();
        let point = digits.len() as i32 + exponent;
        Self::normal(false, digits, point)
    }

    fn normal(is_negative: bool, mut digits: Vec<u8>, point: i32) -> Self {
        let Some(first) = digits.iter().position(|&it| it != 0) else { return Self::default() };
        digits.drain(..first);
        while digits.pop_if(|it| *it == 0).is_some() {}
        Self { is_negative, digits, point: point - first as i32 }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    /// The count of significant digits.
    pub fn len(&self) -> i32 {
        self.digits.len() as i32
    }

    /// The power of ten of the last significant digit.
    pub fn exponent(&self) -> i32 {
        self.point - self.len()
    }

    pub fn is_integer(&self) -> bool {
        self.exponent() >= 0
    }

    pub fn negated(&self) -> Self {
        Self { is_negative: !self.is_negative && !self.is_zero(), ..self.clone() }
    }

    /// The digit that stands for 10^`power`.
    pub fn digit(&self, power: i32) -> u8 {
        let index = usize::try_from(self.point - 1 - power).ok();
        index.and_then(|index| self.digits.get(index)).copied().unwrap_or(0)
    }

    /// How many whole units of 10^`exponent` the magnitude has.
    pub fn units(&self, exponent: i32) -> Option<u64> {
        let mut digits = (exponent..self.point).rev().map(|power| self.digit(power));
        digits.try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()))
    }

    /// The step has at most [`SAFE_DIGITS`] significant digits, and is not zero.
    pub fn is_multiple_of(&self, step: &Self) -> bool {
        let modulus = step.units(step.exponent()).unwrap_or(u64::MAX);
        let digits = (step.exponent()..self.point).rev().map(|power| self.digit(power));
        let rest = digits.fold(0, |rest, digit| (rest * 10 + u64::from(digit)) % modulus);
        self.is_zero() || self.exponent() >= step.exponent() && rest == 0
    }

    /// The nearest float to the magnitude, where one operation on exact floats gives it.
    pub fn to_float(&self) -> Option<f64> {
        let units = self.units(self.exponent()).filter(|_| self.len() <= SAFE_DIGITS)? as f64;
        let power = 10u128.checked_pow(self.exponent().unsigned_abs())? as f64;
        (power <= 1e22).then(|| if self.is_integer() { units * power } else { units / power })
    }

    /// With no exponent.
    pub fn plain(&self) -> String {
        let mut text = String::from(if self.is_negative { "-" } else { "" });
        for power in (self.exponent().min(0)..self.point.max(1)).rev() {
            text.extend((power == -1).then_some('.'));
            text.push(char::from(b'0' + self.digit(power)));
        }
        text
    }

    pub fn scientific(&self) -> String {
        format!("{}e{}", Self { point: 1, ..self.clone() }.plain(), self.point - 1)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let [ours, theirs] = [self, other].map(|it| (!it.is_zero(), it.point, &it.digits));
        match (self.is_negative, other.is_negative) {
            (false, false) => ours.cmp(&theirs),
            (true, true) => theirs.cmp(&ours),
            (ours, theirs) => theirs.cmp(&ours),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
