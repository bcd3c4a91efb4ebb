//! Stop strings that hold the names of special tokens.
//!
//! The text is followed without the names, so that no stop matches inside one. This follows it a
//! second time with them, from a name that fits a stop for as long as that stop may come.

use super::{Found, MAX_STRING_BYTES, advance};

/// A bit for each byte that can be held, the newest lowest.
#[derive(Clone, Copy, Debug, Default)]
struct Marks([u32; MAX_STRING_BYTES / 32]);

impl Marks {
    fn push(&mut self, mark: bool) {
        self.0.iter_mut().fold(u32::from(mark), |carry, word| {
            core::mem::replace(word, *word << 1 | carry) >> 31
        });
    }

    fn get(&self, age: usize) -> bool {
        self.0.get(age / 32).is_some_and(|word| word >> (age % 32) & 1 == 1)
    }
}

/// The start of a stop that has a name in it, if the tokens so far end with one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Named<'a> {
    held: &'a [u8],
    /// The bytes of names, which are not in the text.
    in_name: Marks,
    /// The same without each name's first byte. No stop starts at these.
    mid_name: Marks,
}

impl<'a> Named<'a> {
    /// How many bytes of the text it holds.
    pub fn held_bytes(&self) -> usize {
        self.text_among(self.held.len())
    }

    /// `plain` is what is held of the text without names.
    pub fn push_name<S: AsRef<[u8]>>(
        &mut self,
        stops: &'a [S],
        plain: &'a [u8],
        name: &[u8],
    ) -> Option<Found> {
        for mut tried in [*self, Self { held: plain, ..Self::default() }] {
            if name.is_empty() || (tried.held.is_empty() && tried.held.len() < plain.len()) {
                continue;
            }
            let found = tried.push(stops, name, true);
            if found.is_some() || !tried.held.is_empty() {
                *self = tried;
                return found;
            }
        }
        None
    }

    pub fn push_byte<S: AsRef<[u8]>>(&mut self, stops: &'a [S], byte: u8) -> Option<Found> {
        if self.held.is_empty() {
            return None;
        }
        let found = self.push(stops, &[byte], false);
        if self.held_bytes() == self.held.len() {
            self.held = &[];
        }
        found
    }

    fn push<S: AsRef<[u8]>>(&mut self, stops: &'a [S], new: &[u8], is_name: bool) -> Option<Found> {
        let may_keep = |kept: usize| !self.mid_name.get(kept.wrapping_sub(1));
        let found = advance(stops, &mut self.held, new, may_keep);
        for at in 0..new.len().min(MAX_STRING_BYTES) {
            self.in_name.push(is_name);
            self.mid_name.push(at > 0);
        }
        found.map(|(index, length)| Found { index, length, bytes: self.text_among(length) })
    }

    fn text_among(&self, newest: usize) -> usize {
        (0..newest).filter(|&age| !self.in_name.get(age)).count()
    }
}
