//! A table as an array in a C header.

use std::path::Path;

const OPENING: &str = "/* A picosampler table, ";
/// The start of a header that says what kind of table it holds: the opening, and the table's magic.
pub const KIND_LEN: usize = OPENING.len() + 4;

/// The array's name, if `path` is a header's: `tool-call.h` holds `tool_call_table`.
pub fn name(path: &str) -> Option<String> {
    let path = Path::new(path);
    let extension = path.extension()?;
    ["h", "hpp"].iter().find(|known| extension.eq_ignore_ascii_case(known))?;
    let stem = path.file_stem()?.to_str()?.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let starts_well = stem.starts_with(|it: char| it.is_ascii_alphabetic());
    Some(if starts_well { format!("{stem}_table") } else { format!("table_{stem}") })
}

pub fn text(name: &str, table: &[u8]) -> String {
    let magic = String::from_utf8_lossy(table.get(..4).unwrap_or_default());
    let line = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte},"))) + "\n";
    let (size, bytes) = (table.len(), String::from_iter(table.chunks(24).map(line)));
    format!(
        "{OPENING}{magic}. Include it in one source file. */\n\
         #pragma once\n\n\
         static const unsigned char {name}[{size}] = {{\n{bytes}}};\n"
    )
}

#[test]
fn any_headers_name_gives_an_identifier() {
    assert_eq!(name("a.b/tool-call.v2.H").as_deref(), Some("tool_call_v2_table"));
    assert_eq!(name("32000 é.hpp").as_deref(), Some("table_32000__"));
    assert_eq!(name("h.h/table.bin"), None);
}
