//! The sampler of `c/nucleus.c`. `cargo xtask budgets` links it into the programs that call it.

/// The C's working memory, for one token.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Candidate {
    probability: f32,
    token: u32,
}

impl Candidate {
    pub const EMPTY: Self = Self { probability: 0.0, token: 0 };
}

unsafe extern "C" {
    fn nucleus_sample(
        row: *mut f32,
        candidates: *mut Candidate,
        count: usize,
        temperature: f32,
        top_p: f32,
        draw: f32,
    ) -> u32;
}

/// Samples as [`LLAMA2`](crate::chains::LLAMA2) does, and overwrites the row.
///
/// # Safety
///
/// The row holds at least two logits, all finite, and there are as many candidates. `draw` is in
/// [0, 1).
pub unsafe fn sample(row: &mut [f32], candidates: &mut [Candidate], draw: f32) -> u32 {
    // SAFETY: the caller promises what the C needs.
    unsafe { nucleus_sample(row.as_mut_ptr(), candidates.as_mut_ptr(), row.len(), 1.0, 0.9, draw) }
}
