//! Makes a table from tokens' bytes, using no memory but the table's own.

use core::fmt;

use super::Vocabulary;
use super::group::{self, GROUPS};
use super::layout::{self, INDEX_AT, MAX_SHARED, PLANES, RECORD_HEADER, Record, STARTS_AT};
use crate::heapsort::heapsort;
use crate::table::{self, read_u32, write_u32};

/// Why a vocabulary table could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BuildError {
    /// There are no tokens, more than [`Vocabulary::MAX_TOKENS`], or over 4 GiB of them.
    BadSize,
    /// The token with this id is longer than [`Vocabulary::MAX_TOKEN_BYTES`].
    TokenTooLong(u32),
    /// This id is listed as an end token, but is outside the vocabulary.
    UnknownEndToken(u32),
    /// The storage is too small.
    #[non_exhaustive]
    StorageFull {
        /// The size of the table, in bytes.
        needed: usize,
    },
    /// A token had other bytes when it was asked for again.
    Inconsistent,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadSize => f.write_str("give 1 to 16777216 tokens, under 4 GiB in all"),
            Self::TokenTooLong(id) => write!(f, "token {id} is over 65535 bytes; shorten it"),
            Self::UnknownEndToken(id) => {
                write!(f, "end token {id} is outside the vocabulary; check its id")
            }
            Self::StorageFull { needed } => {
                write!(f, "raise the vocabulary's storage to {needed} bytes")
            }
            Self::Inconsistent => f.write_str("give the same bytes for a token every time"),
        }
    }
}

impl core::error::Error for BuildError {}

type TokenBytes<'f, 't> = &'f dyn Fn(u32) -> &'t [u8];

impl<'a> Vocabulary<'a> {
    /// The size of the table for `token_count` tokens that have `total_bytes` between them.
    pub const fn table_size(token_count: u32, total_bytes: usize) -> usize {
        if token_count > Self::MAX_TOKENS {
            return usize::MAX;
        }
        let count = token_count as usize;
        (layout::records_at(count) + RECORD_HEADER * count).saturating_add(total_bytes)
    }

    /// Makes a table at the start of `storage`, which needs [`table_size`](Self::table_size) bytes.
    ///
    /// `bytes_of` is called several times for each id below `token_count`. Give control tokens no
    /// bytes, so that a grammar never takes their names for text.
    ///
    /// # Errors
    /// If a limit is passed, an end token does not exist, or the storage is too small.
    pub fn build<'t>(
        token_count: u32,
        bytes_of: impl Fn(u32) -> &'t [u8],
        end_tokens: &[u32],
        storage: &'a mut [u8],
    ) -> Result<Self, BuildError> {
        build(token_count, &bytes_of, end_tokens, storage)
    }
}

fn build<'a>(
    count: u32,
    bytes_of: TokenBytes<'_, '_>,
    end_tokens: &[u32],
    storage: &'a mut [u8],
) -> Result<Vocabulary<'a>, BuildError> {
    let needed = measure(count, bytes_of)?;
    if let Some(&id) = end_tokens.iter().find(|&&id| id >= count) {
        return Err(BuildError::UnknownEndToken(id));
    }
    let table = storage.get_mut(..needed).ok_or(BuildError::StorageFull { needed })?;
    table.fill(0);
    write_u32(table, layout::COUNT_AT, count);
    sort_ids(table, count, bytes_of, end_tokens);
    write_records(table, count, bytes_of).ok_or(BuildError::Inconsistent)?;
    write_index(table, count);
    layout::FORMAT.seal(table);
    Vocabulary::from_bytes(table).map_err(|_| BuildError::Inconsistent)
}

fn measure(count: u32, bytes_of: TokenBytes<'_, '_>) -> Result<usize, BuildError> {
    if !(1..=Vocabulary::MAX_TOKENS).contains(&count) {
        return Err(BuildError::BadSize);
    }
    let mut size = Vocabulary::table_size(count, 0) as u32;
    for id in 0..count {
        let length = u16::try_from(bytes_of(id).len()).map_err(|_| BuildError::TokenTooLong(id))?;
        size = size.checked_add(length.into()).ok_or(BuildError::BadSize)?;
    }
    Ok(size as usize)
}

/// Splits an entry of the order that `sort_ids` leaves into its group and id.
fn unpack(entry: u32) -> (usize, u32) {
    ((entry >> 24) as usize, entry & 0xFF_FFFF)
}

/// Fills the planes, and leaves the order of the records where the index will go.
fn sort_ids(table: &mut [u8], count: u32, bytes_of: TokenBytes<'_, '_>, end_tokens: &[u32]) {
    for &id in end_tokens {
        write_u32(table, INDEX_AT + 4 * id as usize, 1);
    }
    for id in 0..count {
        let entry_at = INDEX_AT + 4 * id as usize;
        let (group, length) = group::classify(bytes_of(id), read_u32(table, entry_at) == 1);
        write_u32(table, entry_at, (group as u32) << 24 | id);
        let bits = layout::plane_bits(group, length);
        for plane in 0..PLANES {
            let at = layout::plane_at(count as usize, plane) + id as usize / 8;
            if let Some(byte) = table.get_mut(at) {
                *byte |= ((bits >> plane & 1) as u8) << (id % 8);
            }
        }
    }
    let key = |entry| {
        let (group, id) = unpack(u32::from_le_bytes(entry));
        (group, bytes_of(id), id)
    };
    let order = table.get_mut(INDEX_AT..INDEX_AT + 4 * count as usize).unwrap_or_default();
    heapsort(order.as_chunks_mut().0, |a, b| key(a) < key(b));
}

fn write_records(table: &mut [u8], count: u32, bytes_of: TokenBytes<'_, '_>) -> Option<()> {
    let mut at = layout::records_at(count as usize);
    let mut rank = 0;
    for group in 0..GROUPS {
        write_u32(table, STARTS_AT + 4 * group, at as u32);
        let mut previous: &[u8] = &[];
        let mut waiting = [0; MAX_SHARED + 1];
        while rank < count as usize {
            let (found, id) = unpack(read_u32(table, INDEX_AT + 4 * rank));
            if found != group {
                break;
            }
            let bytes = bytes_of(id);
            let shared = layout::shared_prefix(previous, bytes);
            write_skips(table, waiting.get_mut(shared..)?, at);
            *waiting.get_mut(shared)? = at;
            write_u32(table, at, id | (shared as u32) << 24);
            table::write(table, at + 8, (bytes.len() as u16).to_le_bytes());
            let place = table.get_mut(at + RECORD_HEADER..)?.get_mut(..bytes.len())?;
            place.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
            (at, previous, rank) = (at + RECORD_HEADER + bytes.len(), bytes, rank + 1);
        }
        write_skips(table, &mut waiting, at);
    }
    write_u32(table, STARTS_AT + 4 * GROUPS, at as u32);
    Some(())
}

/// Points the records that were waiting for their skip at `target`.
fn write_skips(table: &mut [u8], waiting: &mut [usize], target: usize) {
    for record in waiting.iter_mut().filter(|record| **record != 0) {
        write_u32(table, core::mem::take(record) + 4, target as u32);
    }
}

fn write_index(table: &mut [u8], count: u32) {
    let mut at = layout::records_at(count as usize);
    while let Some(Record { id, next, .. }) = Record::read(table, at) {
        write_u32(table, INDEX_AT + 4 * id as usize, at as u32);
        at = next;
    }
}
