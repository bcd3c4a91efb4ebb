//! Reads text files as editors and shells save them: UTF-8, or UTF-16 with a byte-order mark.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The text without its byte-order mark. Line ends are left as they are.
///
/// A file or a pipe is refused as soon as it passes `limit` bytes. Errors do not name the file.
pub fn read(path: impl AsRef<Path>, limit: usize) -> Result<String, String> {
    decode(&read_bytes(path, limit)?)
}

/// As [`read`], for a file that has been read.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match decode_lossy(bytes) {
        (text, false) => Ok(text),
        (text, true) => {
            let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
            Err(format!("line {line} is not UTF-8 or UTF-16; save the file as UTF-8"))
        }
    }
}

/// As [`read`], but bytes that are no character become U+FFFD. Also says whether there were any.
pub fn read_lossy(path: impl AsRef<Path>, limit: usize) -> Result<(String, bool), String> {
    Ok(decode_lossy(&read_bytes(path, limit)?))
}

/// As [`read`], for a file that may not be text.
pub fn read_bytes(path: impl AsRef<Path>, limit: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read it: {error}"))?;
    if bytes.len() > limit {
        return Err(format!("it is larger than the limit of {limit} bytes"));
    }
    Ok(bytes)
}

fn decode_lossy(bytes: &[u8]) -> (String, bool) {
    // A byte-order mark overrides the encoding.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), is_damaged)
}
