//! Decimal text to the nearest `f32`.
//!
//! Core's parser gives the same values, but it can panic, as far as the linker can tell, and it
//! brings a table of 10 KB.

/// Every `f32`, and every point halfway between two, is a multiple of 2⁻¹⁵⁰ and so has at most
/// this many decimal places. Later digits can only break a tie.
const PLACES: usize = 150;

/// Reads what `f32::from_str` reads, except NaN.
pub(super) fn parse(text: &str) -> Option<f32> {
    let (is_negative, text) = without_sign(text.as_bytes());
    let is_infinite = text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity");
    let magnitude = if is_infinite { f32::INFINITY } else { finite(text)? };
    Some(if is_negative { -magnitude } else { magnitude })
}

pub(super) fn without_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

pub(super) fn leading_digits(text: &[u8]) -> (&[u8], &[u8]) {
    let len = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    text.split_at_checked(len).unwrap_or_default()
}

fn finite(text: &[u8]) -> Option<f32> {
    let (before, rest) = leading_digits(text);
    let (after, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), leading_digits);
    let exponent = match rest {
        _ if before.is_empty() && after.is_empty() => return None,
        [] => 0,
        [b'e' | b'E', rest @ ..] => exponent(rest)?,
        _ => return None,
    };
    let mut number = Fixed { whole: 0, fraction: [0; PLACES], places: 0, has_more: false };
    // How many digits are still to come before the point.
    let mut ahead = exponent.saturating_add_unsigned(before.len());
    for digit in before.iter().chain(after).map(|digit| digit - b'0') {
        if ahead > 0 {
            number.append(digit);
        } else if let Some(place) = number.fraction.get_mut(ahead.unsigned_abs()) {
            *place = digit;
            number.places = ahead.unsigned_abs() + 1;
        } else {
            number.has_more |= digit != 0;
        }
        ahead = ahead.saturating_sub(1);
    }
    (0..ahead.min(f32::MAX_10_EXP as isize + 1)).for_each(|_| number.append(0));
    Some(number.round())
}

fn exponent(text: &[u8]) -> Option<isize> {
    let (is_negative, text) = without_sign(text);
    let (digits @ [_, ..], []) = leading_digits(text) else { return None };
    let append = |sum: isize, digit| sum.saturating_mul(10).saturating_add(isize::from(digit));
    let size = digits.iter().map(|digit| digit - b'0').fold(0, append);
    Some(if is_negative { -size } else { size })
}

struct Fixed {
    /// Saturates, past the largest `f32`.
    whole: u128,
    fraction: [u8; PLACES],
    /// How many places of the fraction are in use. Doubling needs no more.
    places: usize,
    has_more: bool,
}

impl Fixed {
    fn append(&mut self, digit: u8) {
        self.whole = self.whole.saturating_mul(10).saturating_add(digit.into());
    }

    /// Scales by two until the whole part is a mantissa and a rounding bit.
    fn round(&mut self) -> f32 {
        const BITS: u32 = f32::MANTISSA_DIGITS + 1;
        let mut exponent = PLACES as u32;
        while self.whole >> BITS != 0 {
            self.has_more |= self.whole & 1 == 1;
            (self.whole, exponent) = (self.whole >> 1, exponent + 1);
        }
        let mut bits = self.whole as u32;
        let fraction = self.fraction.get_mut(..self.places).unwrap_or_default();
        if bits == 0 && fraction.is_empty() {
            return 0.0;
        }
        while bits >> (BITS - 1) == 0 && exponent > 0 {
            let mut carry = 0;
            for digit in fraction.iter_mut().rev() {
                let doubled = *digit * 2 + carry;
                carry = u8::from(doubled >= 10);
                *digit = doubled - carry * 10;
            }
            (bits, exponent) = (bits << 1 | u32::from(carry), exponent - 1);
        }
        let breaks_tie = self.has_more || bits & 2 != 0 || fraction.iter().any(|&digit| digit != 0);
        let mantissa = (bits >> 1) + (bits & u32::from(breaks_tie));
        f32::from_bits(((exponent << (BITS - 2)) + mantissa).min(f32::INFINITY.to_bits()))
    }
}

#[cfg(test)]
mod tests {
    use std::format;

    use proptest::prelude::*;

    #[track_caller]
    fn assert_agrees(text: &str) {
        let bits = |value: Option<f32>| value.map(f32::to_bits);
        assert_eq!(bits(super::parse(text)), bits(text.parse().ok()), "{text}");
    }

    #[test]
    fn odd_texts_are_read_as_core_reads_them() {
        let texts = "|.|-|+.5|5.|-0|e5|1e|1e+|1.2.3|--1|INF|-Infinity|infinit|0e999|1e38|1e39|\
                     3.4028235677973366e38|3.4028235677973367e38|7e-46|7.1e-46|\
                     1e99999999999999999999|1e-99999999999999999999";
        texts.split('|').for_each(assert_agrees);
        assert_eq!(super::parse("nan"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_read_as_core_reads_it(text in r"[-+]?[0-9]{0,45}\.?[0-9]{0,45}(e-?[0-9]{1,2})?") {
            assert_agrees(&text);
        }

        #[test]
        fn ties_round_as_in_core(bits in 0..f32::MAX.to_bits()) {
            let value = f32::from_bits(bits);
            let halfway = f64::from(value).midpoint(value.next_up().into());
            for text in [format!("{value}"), format!("{halfway:.160}"), format!("{halfway:.160}1")] {
                assert_agrees(&text);
            }
        }
    }
}
