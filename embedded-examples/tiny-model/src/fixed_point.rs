//! The number formats, and the arithmetic that `train/fixed_point.py` mirrors bit for bit.

/// Fractional bits of a weight.
pub const WEIGHT_BITS: u32 = 6;
/// Fractional bits of everything else: biases, activations and logits.
pub const VALUE_BITS: u32 = 11;
pub const ONE: i32 = 1 << VALUE_BITS;

const TANH_STEP_BITS: u32 = 7;
const TANH_STEPS: usize = 128;

/// tanh from 0 to 8 in even steps, as little-endian `i16`.
pub struct TanhTable(pub &'static [[u8; 2]; TANH_STEPS + 1]);

impl TanhTable {
    pub fn tanh(&self, value: i32) -> i32 {
        let magnitude = (value.unsigned_abs() as usize).min((TANH_STEPS << TANH_STEP_BITS) - 1);
        let knot = magnitude >> TANH_STEP_BITS;
        let fraction = (magnitude % (1 << TANH_STEP_BITS)) as i32;
        let low = i32::from(i16::from_le_bytes(self.0[knot]));
        let high = i32::from(i16::from_le_bytes(self.0[knot + 1]));
        let result = low + shift_rounding((high - low) * fraction, TANH_STEP_BITS);
        if value < 0 { -result } else { result }
    }

    pub fn sigmoid(&self, value: i32) -> i32 {
        (ONE + self.tanh(value >> 1)) >> 1
    }
}

/// One output of a layer, as stored: a little-endian `i16` bias and an `i8` weight per input.
pub struct Row<const INPUTS: usize> {
    pub bias: [u8; 2],
    pub weights: &'static [u8; INPUTS],
}

impl<const INPUTS: usize> Row<INPUTS> {
    /// The bias plus the weighted sum of `inputs`.
    pub fn apply(&self, inputs: &[i16; INPUTS]) -> i32 {
        // Each product is at most 2²², so the sum cannot overflow.
        const { assert!(INPUTS <= 256) };
        let products = self.weights.iter().zip(inputs);
        let sum =
            products.map(|(&weight, &input)| i32::from(weight as i8) * i32::from(input)).sum();
        i32::from(i16::from_le_bytes(self.bias)) + shift_rounding(sum, WEIGHT_BITS)
    }

    /// The weights themselves, as activations.
    pub fn to_values(&self) -> [i16; INPUTS] {
        core::array::from_fn(|i| i16::from(self.weights[i] as i8) << (VALUE_BITS - WEIGHT_BITS))
    }
}

pub fn multiply(a: i32, b: i32) -> i32 {
    shift_rounding(a * b, VALUE_BITS)
}

pub fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

fn shift_rounding(value: i32, bits: u32) -> i32 {
    (value + (1 << (bits - 1))) >> bits
}
