//! The cache of the best candidates, and the heap that fills and sorts it.
//!
//! Core's sorts are kilobytes each and can panic, so one small heap does all the ordering.

use super::head::Extent;
use crate::kernel::{Entries, Key, ROOMY, rank};

/// The *head* of the candidates: all of those above some key, in ascending id order.
pub(super) struct Buffer<'a> {
    ids: &'a mut [u32],
    scores: &'a mut [f32],
    pub contents: Contents,
}

/// What the buffer's arrays hold.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    len: usize,
    /// No candidate outside the buffer has a higher key.
    rest: Key,
    /// While filling: whether the entries are a heap, with the worst at the root.
    is_heap: bool,
}

impl Contents {
    pub const NOTHING: Self = Self { len: 0, rest: Key::HIGHEST, is_heap: false };
}

impl<'a> Buffer<'a> {
    pub fn new(ids: &'a mut [u32], scores: &'a mut [f32]) -> Self {
        debug_assert!(!ids.is_empty() && ids.len() == scores.len());
        Self { ids, scores, contents: Contents::NOTHING }
    }

    pub fn capacity(&self) -> usize {
        self.ids.len()
    }

    pub fn len(&self) -> usize {
        self.contents.len
    }

    /// This and [`Self::push`] are not inlined, which saves a Cortex-M4F 110 bytes.
    #[inline(never)]
    pub fn entries(&mut self) -> Entries<'_> {
        debug_assert!(self.len() <= self.capacity());
        Entries::new(self.ids, self.scores, self.contents.len)
    }

    pub fn extent(&mut self) -> Extent {
        let mut extent = Extent { len: self.len(), ..Extent::NOTHING };
        for (id, score) in self.entries().iter_mut() {
            let key = Key::new(*score, id);
            (extent.worst, extent.best) = (extent.worst.min(key), extent.best.max(key));
        }
        extent
    }

    pub fn holds_all_from(&self, bound: Key) -> bool {
        self.contents.rest < bound
    }

    /// The lowest bound from which the buffer holds all the candidates.
    pub fn lowest_held(&self) -> Key {
        Key(self.contents.rest.0 + 1)
    }

    pub fn is_complete(&self) -> bool {
        self.holds_all_from(Key::LOWEST)
    }

    pub fn unload(&mut self) {
        self.contents = Contents::NOTHING;
    }

    /// Notes that no candidates are left below `bound`.
    pub fn cut_at(&mut self, bound: Key) {
        if self.holds_all_from(bound) {
            self.contents.rest = Key::LOWEST.previous();
        }
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Entries<'_>)) {
        debug_assert!(self.entries().ids.is_sorted(), "operations see ascending ids");
        let mut entries = self.entries();
        edit(&mut entries);
        self.contents.len = entries.len();
    }

    /// Starts to fill the buffer with the best candidates from this floor up.
    pub fn begin(&mut self, floor: f32) {
        self.contents = Contents { rest: Key::below_all(floor).previous(), ..Contents::NOTHING };
    }

    /// Appends a candidate if there is room.
    #[inline(never)]
    pub fn push(&mut self, id: u32, score: f32) -> bool {
        let (len, has_room) = (self.len(), self.len() < self.capacity());
        Entries { ids: self.ids, scores: self.scores }.set(len, (id, score));
        self.contents.len += usize::from(has_room);
        has_room
    }

    /// Appends a run if all of it fits in `limit` entries.
    pub fn append(&mut self, ids: &[u32], scores: &[f32], limit: usize) -> bool {
        let len = self.len();
        if len + ids.len() > limit {
            return false;
        }
        if !ROOMY {
            // A chip's `memcpy` takes 900 bytes of flash.
            return ids.iter().zip(scores).all(|(&id, &score)| self.push(id, score));
        }
        let free_ids = self.ids.get_mut(len..).unwrap_or_default();
        let free_scores = self.scores.get_mut(len..).unwrap_or_default();
        free_ids.iter_mut().zip(ids).for_each(|(slot, &id)| *slot = id);
        free_scores.iter_mut().zip(scores).for_each(|(slot, &score)| *slot = score);
        self.contents.len += ids.len();
        true
    }

    /// Whether a candidate with this score can still get in.
    pub fn may_take(&self, score: f32) -> bool {
        rank(score) >= self.contents.rest.rank()
    }

    /// Keeps the candidate if it is among the best `limit` so far, and returns the score that is
    /// then left out: its own, or the one that it displaces.
    // These two have one caller in a firmware but several in a C archive, where calls cost 4%.
    #[cfg_attr(picosampler_c, inline(always))]
    #[cfg_attr(not(picosampler_c), inline)]
    pub fn offer(&mut self, id: u32, score: f32, limit: usize) -> Option<f32> {
        if Key::new(score, id) <= self.contents.rest {
            Some(score)
        } else if self.len() < limit && self.push(id, score) {
            None
        } else {
            Some(self.displace(id, score))
        }
    }

    #[cfg_attr(picosampler_c, inline(always))]
    fn displace(&mut self, id: u32, score: f32) -> f32 {
        let (key, contents) = (Key::new(score, id), &mut self.contents);
        let mut entries = Entries::new(self.ids, self.scores, contents.len);
        if !contents.is_heap {
            heapify(&mut entries, BY_KEY);
            contents.is_heap = true;
        }
        let worst = entries.get(0).map_or(key, |(id, score)| Key::new(score, id));
        contents.rest = key.min(worst);
        if key > worst {
            sink(&mut entries, 0, (id, score), BY_KEY);
        }
        contents.rest.score()
    }

    /// The lowest score that a later token needs in order to matter, once the buffer has
    /// overflowed. Such a token has a higher id than all before it, so it loses ties.
    pub fn entry_floor(&self) -> Option<f32> {
        let Contents { rest, is_heap, .. } = self.contents;
        is_heap.then(|| Key(rest.0.saturating_add(1 << 32)).min(Key::HIGHEST).score())
    }

    /// Ends the filling.
    pub fn finish(&mut self) {
        if self.contents.is_heap {
            self.sort_by_id();
        }
    }

    /// Best first. The buffer must be sorted by id again, or unloaded, before any other use.
    pub fn sort_by_key(&mut self) {
        sort_descending(self.entries(), BY_KEY);
    }

    pub fn sort_by_id(&mut self) {
        sort_descending(self.entries(), BY_ID);
        self.contents.is_heap = false;
    }
}

/// Which bits of a score's rank take part in an order. Without them, keys order by id alone.
#[derive(Clone, Copy)]
struct Order(u32);

const BY_KEY: Order = Order(u32::MAX);
const BY_ID: Order = Order(0);

impl Order {
    #[inline]
    fn of(self, (id, score): (u32, f32)) -> u64 {
        Key::new(score, id).0 & (u64::from(self.0) << 32 | u64::from(u32::MAX))
    }
}

/// Puts `entry` into the hole `at` of a heap with its least entry on top.
fn sink(heap: &mut Entries<'_>, mut at: usize, entry: (u32, f32), order: Order) {
    let own = order.of(entry);
    while let Some(left) = heap.get(2 * at + 1) {
        let (mut child, mut least, mut key) = (2 * at + 1, left, order.of(left));
        if let Some(right) = heap.get(child + 1).filter(|&right| order.of(right) < key) {
            (child, least, key) = (child + 1, right, order.of(right));
        }
        if own <= key {
            break;
        }
        heap.set(at, least);
        at = child;
    }
    heap.set(at, entry);
}

fn heapify(entries: &mut Entries<'_>, order: Order) {
    for at in (0..entries.len() / 2).rev() {
        if let Some(entry) = entries.get(at) {
            sink(entries, at, entry, order);
        }
    }
}

fn sort_descending(mut entries: Entries<'_>, order: Order) {
    heapify(&mut entries, order);
    for last in (1..entries.len()).rev() {
        if let (Some(least), Some(entry)) = (entries.get(0), entries.get(last)) {
            entries.set(last, least);
            entries.truncate(last);
            sink(&mut entries, 0, entry, order);
        }
    }
}
