//! What a firmware image takes of flash.

use std::{cmp::Reverse, fs, path::Path};

use anyhow::Result;
use object::{Object, ObjectSegment, ObjectSymbol};

/// Code, constants and the initial values of statics.
pub fn flash_bytes(elf: &Path) -> Result<u64> {
    let bytes = fs::read(elf)?;
    Ok(object::File::parse(&*bytes)?.segments().map(|segment| segment.file_range().1).sum())
}

/// Lists the symbols on standard error, largest first.
pub fn show_symbols(elf: &Path) -> Result<()> {
    let bytes = fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let mut symbols: Vec<_> = file.symbols().filter(|symbol| symbol.size() >= 32).collect();
    symbols.sort_by_key(|symbol| (Reverse(symbol.size()), symbol.address()));
    symbols.dedup_by_key(|symbol| symbol.address());
    eprintln!("{}", elf.display());
    for symbol in symbols {
        eprintln!("{:8} {:#}", symbol.size(), rustc_demangle::demangle(symbol.name()?));
    }
    Ok(())
}
