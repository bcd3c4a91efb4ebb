//! The file of a grammar's or a vocabulary's table, which may also be written as a C header.

use std::fs::{self, File};
use std::io::Read;

use crate::c_header;

/// More than the `vocabulary` command can write.
const MAX_BYTES: usize = 512 << 20;

pub fn read(path: &str) -> Result<Vec<u8>, String> {
    files::text::read_bytes(path, MAX_BYTES)
}

/// A file is replaced only if it holds the same kind of table, so that arguments in the wrong order,
/// or a shell's wildcard, destroy no source.
pub fn write(path: &str, table: &[u8]) -> Result<(), String> {
    let header = c_header::name(path).map(|name| c_header::text(&name, table));
    let (table, kind_len) = match &header {
        Some(header) => (header.as_bytes(), c_header::KIND_LEN),
        None => (table, 4),
    };
    if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        let mut magic = vec![0; kind_len];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
        if read.is_err() || !table.starts_with(&magic) {
            return Err(format!("{path}: it holds something else; remove it or name another file"));
        }
    }
    fs::write(path, table).map_err(|error| format!("{path}: cannot write it: {error}"))
}
