//! The envelope of every binary format: magic, version, length and checksum.

use core::fmt;

/// Bytes before a table's body.
pub(crate) const HEADER: usize = 16;

/// Where the header has its version.
pub(crate) const VERSION_AT: usize = 4;

/// Why bytes were refused as a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TableError {
    /// The bytes do not start as this kind of table does.
    WrongKind,
    /// The table is in a version of the format that this release cannot read.
    UnknownVersion(u32),
    /// The bytes end before the table does.
    Truncated,
    /// The checksum is wrong, or the contents contradict each other.
    Damaged,
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongKind => f.write_str("not this kind of table; check which file was given"),
            Self::UnknownVersion(version) => {
                write!(f, "the table has format version {version}; make it again with this release")
            }
            Self::Truncated => f.write_str("the table is cut short; pass all of its bytes"),
            Self::Damaged => f.write_str("the table is damaged; copy it or make it again"),
        }
    }
}

impl core::error::Error for TableError {}

/// One binary format, at the version that this release writes.
pub(crate) struct Format {
    pub magic: [u8; 4],
    pub version: u32,
}

impl Format {
    /// Writes the header of `table`, whose body is already in place.
    pub fn seal(&self, table: &mut [u8]) {
        let checksum = crc32(table.get(HEADER..).unwrap_or_default());
        write(table, 0, self.magic);
        write_u32(table, 4, self.version);
        write_u32(table, 8, table.len() as u32);
        write_u32(table, 12, checksum);
    }

    /// Checks the header and returns the table, less any padding after it.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], TableError> {
        let table = self.open_trusted(bytes)?;
        match table.get(HEADER..) {
            Some(body) if crc32(body) == checksum(table) => Ok(table),
            _ => Err(TableError::Damaged),
        }
    }

    /// [`Self::open`], without reading the body for its checksum.
    pub fn open_trusted<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], TableError> {
        if bytes.iter().zip(self.magic).any(|(&byte, magic)| byte != magic) {
            return Err(TableError::WrongKind);
        }
        if bytes.len() < HEADER {
            return Err(TableError::Truncated);
        }
        let version = read_u32(bytes, 4);
        if version != self.version {
            return Err(TableError::UnknownVersion(version));
        }
        let length = read_u32(bytes, 8) as usize;
        bytes.get(..length).ok_or(TableError::Truncated)
    }
}

/// The checksum that a sealed table carries, which also serves to tell tables apart.
pub(crate) fn checksum(table: &[u8]) -> u32 {
    read_u32(table, 12)
}

/// The little-endian number at `at`, or 0 past the end.
#[inline]
pub(crate) fn read_u32(bytes: &[u8], at: usize) -> u32 {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    word.map_or(0, |word| u32::from_le_bytes(*word))
}

/// Does nothing past the end; callers check their sizes first.
pub(crate) fn write<const N: usize>(bytes: &mut [u8], at: usize, value: [u8; N]) {
    if let Some(place) = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
        *place = value;
    }
}

pub(crate) fn write_u32(bytes: &mut [u8], at: usize, value: u32) {
    write(bytes, at, value.to_le_bytes());
}

/// zlib's CRC-32, four bits at a time: the lookup table takes 64 bytes of flash, not 1,024.
#[expect(clippy::indexing_slicing, reason = "a nibble is below 16")]
fn crc32(bytes: &[u8]) -> u32 {
    const NIBBLES: [u32; 16] = {
        let mut table = [0; 16];
        let mut step = 0;
        while step < 64 {
            let nibble = step / 4;
            let crc = if step % 4 == 0 { nibble as u32 } else { table[nibble] };
            table[nibble] = (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
            step += 1;
        }
        table
    };
    let shift = |crc: u32| (crc >> 4) ^ NIBBLES[(crc & 15) as usize];
    !bytes.iter().fold(!0, |crc, &byte| shift(shift(crc ^ u32::from(byte))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn crc_has_the_standard_check_value() {
        assert_eq!(super::crc32(b"123456789"), 0xCBF4_3926);
    }
}
