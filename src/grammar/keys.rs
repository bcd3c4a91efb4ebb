//! Follows a quoted text through a list of keys that it must not be.
//!
//! The list has each key and then a quote, in ascending order. The progress is the place of the next
//! byte, in the first key that starts as the text does.

pub(super) const QUOTE: u8 = b'"';

/// What a byte makes of the text.
pub(super) enum Step {
    /// It is still the start of a key, with this progress.
    Within(u16),
    IsAKey,
    IsNoKey,
}

pub(super) fn advance(list: &[u8], progress: u16, byte: u8) -> Step {
    let before = list.get(..progress.into()).unwrap_or_default();
    let start = before.rsplit(|&it| it == QUOTE).next().unwrap_or_default();
    let mut at = before.len() - start.len();
    while let Some([next, rest @ ..]) = list.get(at..).and_then(|key| key.strip_prefix(start)) {
        at += start.len() + 1;
        match *next {
            QUOTE if byte == QUOTE => return Step::IsAKey,
            next if byte == next => return Step::Within(at as u16),
            QUOTE => {}
            _ => at += rest.iter().take_while(|&&it| it != QUOTE).count() + 1,
        }
    }
    Step::IsNoKey
}
