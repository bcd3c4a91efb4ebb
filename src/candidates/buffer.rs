//! The cache of the best candidates, and the heap that fills and sorts it.
//!
//! Core's sorts are kilobytes each and can panic, so one small heap does all the ordering.

use crate::kernel::{Entries, Key};

/// The *head* of the candidates: all of those above `rest`, in ascending id order.
pub(crate) struct Buffer<'a> {
    ids: &'a mut [u32],
    scores: &'a mut [f32],
    len: usize,
    /// No candidate outside the buffer has a higher key.
    rest: Key,
    /// While filling: whether the entries are a heap, with the worst at the root.
    is_heap: bool,
}

impl<'a> Buffer<'a> {
    pub fn new(ids: &'a mut [u32], scores: &'a mut [f32]) -> Self {
        Self { ids, scores, len: 0, rest: Key::HIGHEST, is_heap: false }
    }

    pub fn capacity(&self) -> usize {
        self.ids.len()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(never)]
    pub fn entries(&mut self) -> Entries<'_> {
        Entries::new(self.ids, self.scores, self.len)
    }

    /// The keys of the worst and the best entry, if there are any.
    #[inline(never)]
    pub fn extremes(&mut self) -> Option<(Key, Key)> {
        let (mut entries, mut worst, mut best) = (self.entries(), Key::HIGHEST, Key(0));
        for (id, score) in entries.iter_mut() {
            let key = Key::new(*score, id);
            (worst, best) = (worst.min(key), best.max(key));
        }
        (worst <= best).then_some((worst, best))
    }

    pub fn holds_all_from(&self, bound: Key) -> bool {
        self.rest < bound
    }

    /// The lowest bound from which the buffer holds all the candidates.
    pub fn lowest_held(&self) -> Key {
        Key(self.rest.0 + 1)
    }

    pub fn is_complete(&self) -> bool {
        self.holds_all_from(Key::LOWEST)
    }

    pub fn unload(&mut self) {
        (self.len, self.rest) = (0, Key::HIGHEST);
    }

    /// Notes that no candidates are left below `bound`.
    pub fn cut_at(&mut self, bound: Key) {
        if self.holds_all_from(bound) {
            self.rest = Key::LOWEST.previous();
        }
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Entries<'_>)) {
        let mut entries = self.entries();
        edit(&mut entries);
        self.len = entries.len();
    }

    /// Starts to fill the buffer from a scan with this floor.
    pub fn begin(&mut self, floor: f32) {
        (self.len, self.rest, self.is_heap) = (0, Key::below_all(floor).previous(), false);
    }

    /// Appends a run if all of it fits in `limit` entries.
    pub fn append(&mut self, ids: &[u32], scores: &[f32], limit: usize) -> bool {
        if self.len + ids.len() > limit {
            return false;
        }
        let free_ids = self.ids.get_mut(self.len..).unwrap_or_default();
        let free_scores = self.scores.get_mut(self.len..).unwrap_or_default();
        free_ids.iter_mut().zip(ids).for_each(|(slot, &id)| *slot = id);
        free_scores.iter_mut().zip(scores).for_each(|(slot, &score)| *slot = score);
        self.len += ids.len();
        true
    }

    /// Keeps the candidate if it is among the best `limit` so far.
    #[inline]
    pub fn offer(&mut self, id: u32, score: f32, limit: usize) {
        if self.len < limit {
            Entries { ids: self.ids, scores: self.scores }.set(self.len, (id, score));
            self.len += 1;
            return;
        }
        let key = Key::new(score, id);
        if key <= self.rest {
            return;
        }
        let mut entries = Entries::new(self.ids, self.scores, self.len);
        if !self.is_heap {
            heapify(&mut entries, BY_KEY);
            self.is_heap = true;
        }
        let worst = entries.get(0).map_or(key, |(id, score)| Key::new(score, id));
        self.rest = key.min(worst);
        if key > worst {
            sink(&mut entries, 0, (id, score), BY_KEY);
        }
    }

    /// The lowest score that a later token needs in order to matter, once the buffer has
    /// overflowed. Such a token has a higher id than all before it, so it loses ties.
    pub fn entry_floor(&self) -> Option<f32> {
        self.is_heap.then(|| Key(self.rest.0.saturating_add(1 << 32)).min(Key::HIGHEST).score())
    }

    pub fn finish(&mut self) {
        if self.is_heap {
            self.sort_by_id();
        }
    }

    /// Best first. The buffer must be sorted by id again, or unloaded, before any other use.
    pub fn sort_by_key(&mut self) {
        sort_descending(self.entries(), BY_KEY);
    }

    pub fn sort_by_id(&mut self) {
        sort_descending(self.entries(), BY_ID);
    }
}

/// Which bits of a score's rank take part in an order. Without them, keys order by id alone.
#[derive(Clone, Copy)]
struct Order(u32);

const BY_KEY: Order = Order(u32::MAX);
const BY_ID: Order = Order(0);

impl Order {
    #[inline(always)]
    fn of(self, (id, score): (u32, f32)) -> u64 {
        Key::new(score, id).0 & (u64::from(self.0) << 32 | u64::from(u32::MAX))
    }
}

/// Puts `entry` into the hole `at` of a heap with its least entry on top.
fn sink(heap: &mut Entries<'_>, mut at: usize, entry: (u32, f32), order: Order) {
    while let Some(left) = heap.get(2 * at + 1) {
        let (child, least) = match heap.get(2 * at + 2) {
            Some(right) if order.of(right) < order.of(left) => (2 * at + 2, right),
            _ => (2 * at + 1, left),
        };
        if order.of(entry) <= order.of(least) {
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
