//! For tests and fuzzers that damage a binary format on purpose.

/// Makes the length and the checksum of a table right, so that its contents get looked at.
pub fn reseal(mut table: Vec<u8>) -> Vec<u8> {
    let len = table.len() as u32;
    if let Some((header, body)) = table.split_at_mut_checked(16) {
        let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
        let crc = !body.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
        header[8..12].copy_from_slice(&len.to_le_bytes());
        header[12..].copy_from_slice(&crc.to_le_bytes());
    }
    table
}
