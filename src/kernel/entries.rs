//! Runs of candidates, as parallel arrays in ascending id order.

use core::mem;

use super::ROOMY;

/// Candidates that are being edited. A score of −∞ marks one as removed.
pub struct Entries<'a> {
    pub ids: &'a mut [u32],
    pub scores: &'a mut [f32],
}

impl<'a> Entries<'a> {
    /// The first `len` places of two arrays.
    #[inline]
    pub fn new(ids: &'a mut [u32], scores: &'a mut [f32], len: usize) -> Self {
        Self {
            ids: ids.get_mut(..len).unwrap_or_default(),
            scores: scores.get_mut(..len).unwrap_or_default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        *self = Self::new(mem::take(&mut self.ids), mem::take(&mut self.scores), len);
    }

    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut f32)> {
        self.ids.iter().copied().zip(self.scores.iter_mut())
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<(u32, f32)> {
        Some((*self.ids.get(at)?, *self.scores.get(at)?))
    }

    #[inline]
    pub fn set(&mut self, at: usize, (id, score): (u32, f32)) {
        if let (Some(id_slot), Some(score_slot)) = (self.ids.get_mut(at), self.scores.get_mut(at)) {
            (*id_slot, *score_slot) = (id, score);
        }
    }

    /// The score of `token`, if it is among the entries.
    #[inline]
    pub fn score_mut(&mut self, token: u32) -> Option<&mut f32> {
        let is_within = (*self.ids.first()?..=*self.ids.last()?).contains(&token);
        self.scores.get_mut(is_within.then(|| self.ids.binary_search(&token))?.ok()?)
    }

    /// Marks the entries that `removed` picks by their id and score.
    #[inline]
    pub fn remove_if(&mut self, removed: impl Fn(u32, f32) -> bool) {
        for (id, score) in self.iter_mut() {
            *score = if removed(id, *score) { f32::NEG_INFINITY } else { *score };
        }
    }
}

const BATCH: usize = if ROOMY { 320 } else { 8 };

/// Where a scan collects the logits that passed its floor.
// Aligned like the other scratch arrays, so that a chip links one routine to clear them all.
#[repr(C, align(8))]
pub struct Batch {
    pub ids: [u32; BATCH],
    pub scores: [f32; BATCH],
    pub len: usize,
}

impl Batch {
    pub const EMPTY: Self = Self { ids: [0; BATCH], scores: [0.0; BATCH], len: 0 };
    /// The most entries that a kernel appends between two looks at [`Self::has_room`].
    pub const STRIDE: usize = if ROOMY { 64 } else { 1 };

    #[inline]
    pub fn has_room(&self) -> bool {
        self.len <= BATCH - Self::STRIDE
    }

    /// The next free places, if there is room.
    #[allow(dead_code, reason = "only the vector kernel writes in bulk")]
    #[inline]
    pub fn room(&mut self) -> Option<(&mut [u32; Self::STRIDE], &mut [f32; Self::STRIDE])> {
        Some((
            self.ids.get_mut(self.len..)?.first_chunk_mut()?,
            self.scores.get_mut(self.len..)?.first_chunk_mut()?,
        ))
    }

    #[inline]
    pub fn push(&mut self, id: u32, score: f32) {
        Entries { ids: &mut self.ids, scores: &mut self.scores }.set(self.len, (id, score));
        self.len += 1;
    }

    #[inline]
    pub fn entries(&mut self) -> Entries<'_> {
        Entries::new(&mut self.ids, &mut self.scores, self.len)
    }
}
