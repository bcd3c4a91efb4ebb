//! Writes a table, using no memory but the table's own.

use super::layout::{self, BLOCK, COUNT_AT, FORMAT, LONG, LOWS_AT, NIBBLES, PLANES, STARTS_AT};
use super::walk::{Nibbles, Sorted};
use super::{NO_TOKEN, Table, UNSHAPED_PLANE, describe};
use crate::heapsort::heapsort;
use crate::table::{self, write_u32};
use crate::vocabulary::group::GROUPS;
use crate::vocabulary::walk::{MAX_SHARED, common_prefix};
use crate::vocabulary::{BuildError, Token, Vocabulary};

/// Gives each token to a callback in id order, and does the same when it is called again.
pub type Listing<'l> = &'l dyn Fn(&mut dyn FnMut(Token<'_>));

/// How much a listing holds.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tally {
    count: usize,
    total_bytes: usize,
    longs: usize,
}

impl Tally {
    fn add(&mut self, text: &[u8]) {
        self.count += 1;
        self.total_bytes = self.total_bytes.saturating_add(text.len());
        self.longs += usize::from(text.len() >= LONG);
    }
}

/// Makes a table at the start of `storage`.
pub fn write<'a>(
    tokens: Listing<'_>,
    end_tokens: &[u32],
    storage: &'a mut [u8],
) -> Result<Vocabulary<'a>, BuildError> {
    let tally = measure(tokens)?;
    let (count, needed) = (tally.count, layout::table_size(tally.count, tally.total_bytes));
    if needed >= u32::MAX as usize {
        return Err(BuildError::BadSize);
    }
    if let Some(&id) = end_tokens.iter().find(|&&id| id as usize >= count) {
        return Err(BuildError::UnknownEndToken(id));
    }
    let bytes = storage.get_mut(..needed).ok_or(BuildError::StorageFull { needed })?;
    bytes.fill(0);
    let mut writer = Writer { bytes, count };
    writer.add_tokens(tokens, end_tokens, tally).ok_or(BuildError::Inconsistent)?;
    writer.sort().ok_or(BuildError::Inconsistent)?;
    writer.add_shared().ok_or(BuildError::Inconsistent)?;
    FORMAT.seal(writer.bytes);
    Ok(Vocabulary { table: writer.bytes, count: count as u32 })
}

fn measure(tokens: Listing<'_>) -> Result<Tally, BuildError> {
    let (mut tally, mut too_long) = (Tally::default(), None);
    tokens(&mut |token| {
        if token.stored().len() > Vocabulary::MAX_TOKEN_BYTES {
            too_long.get_or_insert(tally.count as u32);
        }
        tally.add(token.stored());
    });
    if !(1..=Vocabulary::MAX_TOKENS as usize).contains(&tally.count) {
        return Err(BuildError::BadSize);
    }
    too_long.map_or(Ok(tally), |id| Err(BuildError::TokenTooLong(id)))
}

struct Writer<'a> {
    bytes: &'a mut [u8],
    count: usize,
}

impl Writer<'_> {
    fn table(&self) -> Table<'_> {
        Table { bytes: self.bytes, count: self.count }
    }

    fn set_bits(&mut self, at: usize, bits: u8) {
        if let Some(byte) = self.bytes.get_mut(at) {
            *byte |= bits;
        }
    }

    fn set_planes(&mut self, id: usize, bits: usize) {
        for plane in 0..PLANES {
            let at = layout::plane_at(self.count, plane) + id / 8;
            self.set_bits(at, ((bits >> plane & 1) as u8) << (id % 8));
        }
    }

    /// Writes all that goes by id. `None` if the tokens are not those that were measured.
    fn add_tokens(&mut self, tokens: Listing<'_>, ends: &[u32], expected: Tally) -> Option<()> {
        // Until its turn comes, only an end token has a bit in any plane.
        ends.iter().for_each(|&id| self.set_planes(id as usize, 1 << UNSHAPED_PLANE));
        let (count, texts_at) = (self.count, layout::texts_at(self.count, expected.total_bytes));
        let (mut tally, mut fits) = (Tally::default(), true);
        tokens(&mut |token| {
            let (Tally { count: id, total_bytes, longs }, text) = (tally, token.stored());
            tally.add(text);
            fits &= id < count && tally.total_bytes <= expected.total_bytes;
            fits &= tally.longs <= expected.longs && text.len() <= Vocabulary::MAX_TOKEN_BYTES;
            if !fits {
                return;
            }
            if text.len() >= LONG {
                let entry = (id as u32) << 8 | (text.len() / LONG) as u32;
                write_u32(self.bytes, texts_at - 4 * (expected.longs - longs), entry);
            }
            self.add_text(id, texts_at + total_bytes, text);
            let (_, bits) = describe(token, self.table().has_bit(UNSHAPED_PLANE, id));
            self.set_planes(id, bits);
        });
        self.add_text(count, texts_at + expected.total_bytes, &[]);
        (count..32 * count.div_ceil(32)).for_each(|id| self.set_planes(id, NO_TOKEN));
        (fits && tally == expected).then_some(())
    }

    fn add_text(&mut self, id: usize, at: usize, text: &[u8]) {
        table::write(self.bytes, LOWS_AT + id, [at as u8]);
        // The last to write a block's base is its first token, or the end of the texts.
        write_u32(self.bytes, layout::bases_at(self.count) + 4 * id.div_ceil(BLOCK), at as u32);
        self.bytes.iter_mut().skip(at).zip(text).for_each(|(to, from)| *to = *from);
    }

    /// Writes where each group starts, and the order.
    fn sort(&mut self) -> Option<()> {
        let (count, id_size) = (self.count, layout::id_size(self.count));
        let mut next = [0; GROUPS];
        for id in 0..count {
            *next.get_mut(self.table().group_of(id))? += 1;
        }
        let mut rank = 0;
        for (group, next) in next.iter_mut().enumerate() {
            write_u32(self.bytes, STARTS_AT + 4 * group, rank as u32);
            rank += core::mem::replace(next, rank);
        }
        write_u32(self.bytes, COUNT_AT, count as u32);

        let order_at = self.bytes.len() - layout::sorted_size(count);
        let (front, order) = self.bytes.split_at_mut_checked(order_at)?;
        let table = Table { bytes: front, count };
        for id in 0..count {
            let rank = next.get_mut(table.group_of(id))?;
            let place = order.get_mut(id_size * *rank..)?.iter_mut().take(id_size);
            place.zip(id.to_le_bytes()).for_each(|(to, from)| *to = from);
            *rank += 1;
        }
        for group in 0..GROUPS {
            let ranks = table.ranks(group);
            let ids = order.get_mut(id_size * ranks.start..id_size * ranks.end)?;
            let key = table.sort_keys(group);
            let less: &dyn Fn(usize, usize) -> bool = &|a, b| (key(a), a) < (key(b), b);
            if id_size == 2 { sort_ids::<2>(ids, less) } else { sort_ids::<3>(ids, less) }
        }
        Some(())
    }

    /// Writes how much each token shares with the one before it, and the minima of those.
    fn add_shared(&mut self) -> Option<()> {
        let words = self.count.div_ceil(NIBBLES);
        let minima_at = self.bytes.len() - layout::nibbles_size(words);
        let shared_at = minima_at - layout::nibbles_size(self.count);
        for group in 0..GROUPS {
            let ranks = self.table().ranks(group);
            for rank in ranks.start + 1..ranks.end {
                let (sorted, key) = (Sorted::of(&self.table()), self.table().sort_keys(group));
                let (before, text) = (key(sorted.id(rank - 1))?, key(sorted.id(rank))?);
                let shared = common_prefix(before, text).min(MAX_SHARED);
                drop(key);
                self.set_nibble(shared_at, rank, shared);
            }
        }
        for word in 0..words {
            let least = Nibbles(self.bytes.get(shared_at..)?).least_of_word(word);
            self.set_nibble(minima_at, word, least);
        }
        Some(())
    }

    fn set_nibble(&mut self, list_at: usize, place: usize, value: usize) {
        self.set_bits(list_at + place / 2, (value as u8) << (place % 2 * 4));
    }
}

fn sort_ids<const SIZE: usize>(ids: &mut [u8], less: &dyn Fn(usize, usize) -> bool) {
    let id = |bytes: [u8; SIZE]| bytes.iter().rfold(0, |id, &byte| id << 8 | usize::from(byte));
    heapsort(ids.as_chunks_mut().0, |a, b| less(id(a), id(b)));
}
