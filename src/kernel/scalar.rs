//! The scalar loops. They compare integers only, so that a chip needs no FPU to be fast.

use super::{Batch, Entries, Key, Picks, Sieve, rank};

/// How a source's raw values stand for scores.
pub trait Encoding {
    /// One logit as it is stored.
    type Raw: Copy;

    /// The logit's value.
    fn score(&self, raw: Self::Raw) -> f32;

    /// The values as they lie, if they are scores. At opt-level s a loop would copy them singly.
    #[inline]
    fn as_scores(_raw: &[Self::Raw]) -> Option<&[f32]> {
        None
    }

    /// The bits of `raw`, sign-extended.
    fn word(raw: Self::Raw) -> i32;

    /// A test that passes every word whose score is at least `floor`, and few others.
    fn gate(&self, floor: f32) -> Gate;

    /// Whether the encoding's own parameters make sense.
    fn is_valid(&self) -> bool {
        true
    }
}

/// One integer comparison on a raw word.
#[derive(Clone, Copy)]
pub enum Gate {
    /// For integers, and for floats under a positive floor.
    SignedAtLeast(i32),
    /// For floats under any other floor: their bits grow as they fall.
    UnsignedAtMost(u32),
}

impl Gate {
    pub const OPEN: Self = Self::SignedAtLeast(i32::MIN);
}

pub fn sift<E: Encoding>(
    encoding: &E,
    raw: &[E::Raw],
    first: usize,
    sieve: &Sieve<'_>,
    batch: &mut Batch,
) -> usize {
    let (mut rest, floor) = (raw, rank(sieve.floor));
    // One comparison leaves out NaN too, which ranks outside the infinities.
    let span = rank(f32::INFINITY).wrapping_sub(floor);
    while batch.has_room() {
        rest = match sieve.gate {
            Gate::SignedAtLeast(least) => skip_until(rest, |raw| E::word(raw) >= least),
            Gate::UnsignedAtMost(most) => skip_until(rest, |raw| E::word(raw) as u32 <= most),
        };
        let Some((&value, after)) = rest.split_first() else { break };
        let score = encoding.score(value);
        if rank(score).wrapping_sub(floor) <= span {
            batch.push((first + raw.len() - rest.len()) as u32, score);
        }
        rest = after;
    }
    raw.len() - rest.len()
}

/// As [`sift`], but reads only the logits whose bit is set in `words`.
pub fn pick<E: Encoding>(
    encoding: &E,
    raw: &[E::Raw],
    first: usize,
    picks: &Picks<'_>,
    floor: f32,
    batch: &mut Batch,
) -> usize {
    let words = picks.words.get((first / 32).wrapping_sub(picks.first)..).unwrap_or_default();
    let mut ahead = u32::MAX << (first % 32);
    for (index, &word) in (first / 32..).zip(words) {
        let mut bits = word & core::mem::replace(&mut ahead, u32::MAX);
        while bits != 0 {
            let at = 32 * index + bits.trailing_zeros() as usize - first;
            let Some(&value) = raw.get(at) else { return raw.len() };
            if !batch.has_room() {
                return at;
            }
            let score = encoding.score(value);
            if score >= floor {
                batch.push((first + at) as u32, score);
            }
            bits &= bits - 1;
        }
        if 32 * index >= first + raw.len() {
            break;
        }
    }
    raw.len()
}

/// The hot loop on a chip: a load, a compare and a branch per logit. It is unrolled by hand
/// because firmware is usually built for size, where the compiler would not.
#[inline(always)]
fn skip_until<T: Copy>(mut rest: &[T], passes: impl Fn(T) -> bool) -> &[T] {
    while let Some((&[a, b, c, d, e, f, g, h], after)) = rest.split_first_chunk() {
        let any = passes(a) || passes(b) || passes(c) || passes(d);
        if any || passes(e) || passes(f) || passes(g) || passes(h) {
            break;
        }
        rest = after;
    }
    while let Some((&value, after)) = rest.split_first() {
        if passes(value) {
            break;
        }
        rest = after;
    }
    rest
}

/// Carries on a compaction that has kept `kept` of the first `read` entries.
pub fn retain(entries: &mut Entries<'_>, bound: Key, mut read: usize, mut kept: usize) {
    while let Some((id, score)) = entries.get(read) {
        entries.set(kept, (id, score));
        kept += usize::from(Key::new(score, id) >= bound);
        read += 1;
    }
    entries.truncate(kept);
}
