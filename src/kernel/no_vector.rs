//! Takes the place of `vector/` where there is no SIMD. No `Vector` exists, so calls vanish.

use super::{Batch, Encoding, Entries, Key, Moments, Noise, Peaks, Sieve, Sums};

pub const COMPILED: bool = false;

#[derive(Clone, Copy)]
pub enum Vector {}

impl Vector {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn count_beaten(self, _: &Noise, _: [f32; 3], _: &[u32], _: &[f32]) -> usize {
        match self {}
    }

    pub fn skip_unused_hashes(self, _: &Noise, _: [u32; 2], _: u32) -> u32 {
        match self {}
    }

    pub fn add_moments(self, _: &mut Moments, _: &[f32]) {
        match self {}
    }

    pub fn each_within(self, _: &[f32], _: [f32; 2], _: impl FnMut(f32)) -> &[f32] {
        match self {}
    }

    pub fn find_peaks<E: Encoding>(self, _: &E, _: &[E::Raw], _: &mut Peaks) {
        match self {}
    }

    pub fn guess_floor(self, _: &Peaks, _: usize) -> Option<f32> {
        match self {}
    }

    pub fn sift<E: Encoding>(
        self,
        _: &E,
        _: &[E::Raw],
        _: usize,
        _: &Sieve<'_>,
        _: &mut Batch,
    ) -> usize {
        match self {}
    }

    pub fn retain(self, _: &mut Entries<'_>, _: Key) -> (usize, usize) {
        match self {}
    }

    pub fn sums<const DEPTH: bool>(self, _: f32, _: f32, _: &[f32]) -> (Sums, &[f32]) {
        match self {}
    }

    pub fn split(self, _: &[f32], _: Option<(f32, f32)>, _: u64) -> Option<(f32, u64)> {
        match self {}
    }

    pub fn mass_of_row(self, _: f32, _: f32, _: &[f32]) -> (u64, &[f32]) {
        match self {}
    }

    pub fn highest(self, _: &[f32]) -> (f32, &[f32]) {
        match self {}
    }

    pub fn depths_and_weights(
        self,
        _: f32,
        _: f32,
        _: &[f32],
        _: &mut [u32],
        _: &mut [u32],
    ) -> usize {
        match self {}
    }

    pub fn weights(self, _: f32, _: f32, _: &[f32], _: &mut [u32]) -> usize {
        match self {}
    }
}
