//! Rows of 512 and 4,096 logits, in flash. Those named `stories` are there only with `--shared`.

use core::slice::ChunksExact;

use bytemuck::must_cast;

pub struct RowSet {
    pub name: &'static str,
    pub tokens: usize,
    logits: &'static [f32],
}

impl RowSet {
    pub fn rows(&self) -> ChunksExact<'static, f32> {
        self.logits.chunks_exact(self.tokens)
    }
}

pub static ROW_SETS: &[RowSet] = include!(concat!(env!("OUT_DIR"), "/small_rows.rs"));
