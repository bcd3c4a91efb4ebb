//! Float multiplication for Arm cores without an FPU.

/// `a * b`, bit for bit. The compiler's routine takes 115 instructions on a Cortex-M0, which has
/// no long multiply; this takes a third of that.
#[inline(always)]
pub fn product(a: f32, b: f32) -> f32 {
    if cfg!(all(target_arch = "arm", target_abi = "eabi")) { integer_product(a, b) } else { a * b }
}

// A firmware has one caller of this, but a C archive has several.
#[cfg_attr(picosampler_c, inline(always))]
fn integer_product(a: f32, b: f32) -> f32 {
    let (a_bits, b_bits) = (a.to_bits(), b.to_bits());
    let (a_exponent, b_exponent) = (a_bits << 1 >> 24, b_bits << 1 >> 24);
    // From 2⁻⁶³ to 2⁶³, a product is normal. The general routine has the rest.
    if a_exponent.wrapping_sub(64) > 125 || b_exponent.wrapping_sub(64) > 125 {
        return a * b;
    }
    let (x, y) = ((a_bits << 8 | 1 << 31) >> 8, (b_bits << 8 | 1 << 31) >> 8);
    // The upper 32 of the product's 48 bits, from 16-bit and 8-bit parts.
    let middle = (x >> 8) * (y & 0xff) + (((x & 0xff) * y) >> 8);
    let mut upper = (x >> 8) * (y >> 8) + (middle >> 8);
    let mut exponent = a_exponent + b_exponent - 127;
    if upper < 1 << 31 {
        (upper, exponent) = (upper << 1, exponent - 1);
    }
    // Round to nearest, ties to even. The leading one and any carry add to the exponent.
    let (mantissa, dropped) = (upper >> 8, upper & 0xff | u32::from(x.wrapping_mul(y) << 16 != 0));
    let rounded = mantissa + ((dropped + 0x7f + (mantissa & 1)) >> 8);
    f32::from_bits((a_bits ^ b_bits) & 1 << 31 | ((exponent << 23) + rounded))
}

#[cfg(test)]
mod tests {
    use rand_core::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro128PlusPlus;

    #[test]
    fn a_product_just_above_a_power_of_two_is_not_normalised_again() {
        for a in (1..4000).map(|step| 1.0 + step as f32 / 4000.0) {
            for b in [2.0 / a, (2.0 / a).next_up()] {
                assert_eq!(super::integer_product(a, b), a * b, "{a} * {b}");
            }
        }
    }

    #[test]
    fn equals_the_hardware_product() {
        let mut random = Xoshiro128PlusPlus::seed_from_u64(1);
        for round in 0..2_000_000 {
            // Short mantissas make exact ties common, and full ones make carries.
            let mut operand = |shift: u32| match random.next_u32() {
                bits if round % 5 == 0 => f32::from_bits(bits | 0x7f_fff0),
                bits => f32::from_bits(bits & u32::MAX << shift),
            };
            let (a, b) = (operand(round % 23), operand(round / 23 % 23));
            let (got, expected) = (super::integer_product(a, b), a * b);
            assert!(
                got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan(),
                "{a} * {b}"
            );
        }
    }
}
