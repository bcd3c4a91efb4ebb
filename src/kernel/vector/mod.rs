//! The vector loops: one source for AVX2, NEON and simd128, always eight lanes wide.
//!
//! Everything that touches a vector is inlined into a `vectorize!` block, which is what enables
//! the instructions. So these files loop with `for`, not with closures that might stay apart.

/// Compiles the body with the instructions enabled.
macro_rules! vectorize {
    ($vector:expr, $body:block) => {
        $vector.0.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

mod band;
mod moments;
mod noise;
mod peaks;
mod sift;
mod weigh;

#[cfg(target_arch = "wasm32")]
use core::arch::wasm32::{f32x4_extract_lane, f32x4_pmax, f32x4_pmin, i32x4_shuffle, v128};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, u32x8};

use super::Encoding;

#[cfg(target_arch = "x86_64")]
type Cpu = fearless_simd::Avx2;
#[cfg(target_arch = "aarch64")]
type Cpu = fearless_simd::Neon;
#[cfg(target_arch = "wasm32")]
type Cpu = fearless_simd::WasmSimd128;

type Floats = f32x8<Cpu>;
type Words = u32x8<Cpu>;

pub const COMPILED: bool = true;
const LANES: usize = 8;
const LOWEST: f32 = f32::NEG_INFINITY;

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Vector(Cpu);

impl Vector {
    #[inline]
    pub fn detect() -> Option<Self> {
        let level = Level::try_detect().unwrap_or(Level::baseline());
        #[cfg(target_arch = "x86_64")]
        return level.as_avx2().map(Self);
        #[cfg(target_arch = "aarch64")]
        return level.as_neon().map(Self);
        #[cfg(target_arch = "wasm32")]
        return level.as_wasm_simd128().map(Self);
    }

    #[inline(always)]
    fn floats(self, value: f32) -> Floats {
        Floats::splat(self.0, value)
    }

    #[inline(always)]
    fn words(self, value: u32) -> Words {
        Words::splat(self.0, value)
    }

    #[inline(always)]
    fn load(self, scores: &[f32; LANES]) -> Floats {
        Floats::load_array_ref(self.0, scores)
    }

    #[inline(always)]
    fn decode<E: Encoding>(self, encoding: &E, raw: &[E::Raw; LANES]) -> Floats {
        if let Some(scores) = E::as_scores(raw).and_then(<[f32]>::first_chunk) {
            return self.load(scores);
        }
        let mut scores = [0.0; LANES];
        for (score, &raw) in scores.iter_mut().zip(raw) {
            *score = encoding.score(raw);
        }
        self.load(&scores)
    }
}

/// A maximum that ignores NaN in `scores` on every processor, as `max` does not.
#[inline(always)]
fn raise(best: Floats, scores: Floats) -> Floats {
    #[cfg(target_arch = "x86_64")]
    {
        // One instruction means just this, but the compiler does not find it.
        fearless_simd::kernel!(
            #[inline(always)]
            fn greater_or_second(cpu: Avx2, first: Floats, second: Floats) -> Floats {
                core::arch::x86_64::_mm256_max_ps(first.into(), second.into()).simd_into(cpu)
            }
        );
        greater_or_second(best.simd, scores, best)
    }
    #[cfg(target_arch = "wasm32")]
    return by_halves(|a, b| f32x4_pmax(a, b), best, scores);
    #[cfg(target_arch = "aarch64")]
    scores.simd_gt(best).select(scores, best)
}

/// A minimum of values that are not NaN. WebAssembly's own `min` takes eight instructions on x86.
#[inline(always)]
fn lower(first: Floats, second: Floats) -> Floats {
    #[cfg(target_arch = "wasm32")]
    return by_halves(|a, b| f32x4_pmin(a, b), first, second);
    #[cfg(not(target_arch = "wasm32"))]
    first.min(second)
}

/// The highest lane, where none is NaN.
#[inline(always)]
fn highest_lane(values: Floats) -> f32 {
    #[cfg(target_arch = "wasm32")]
    {
        let (low, high) = values.split();
        let four = f32x4_pmax(low.into(), high.into());
        let two = f32x4_pmax(four, i32x4_shuffle::<2, 3, 0, 1>(four, four));
        f32x4_extract_lane::<0>(f32x4_pmax(two, i32x4_shuffle::<1, 0, 3, 2>(two, two)))
    }
    #[cfg(not(target_arch = "wasm32"))]
    values.reduce_max()
}

#[cfg(target_arch = "wasm32")]
#[inline(always)]
fn by_halves(operation: impl Fn(v128, v128) -> v128, first: Floats, second: Floats) -> Floats {
    let (cpu, (a, b), (c, d)) = (first.simd, first.split(), second.split());
    let (low, high) = (operation(a.into(), c.into()), operation(b.into(), d.into()));
    cpu.combine_f32x4(low.simd_into(cpu), high.simd_into(cpu))
}
