//! How alike two names are.

/// A name without its case, digits and punctuation.
pub(super) fn letters(name: &str) -> impl Iterator<Item = u8> + Clone {
    name.bytes().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase())
}
