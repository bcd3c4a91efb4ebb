//! Saved values as little-endian words of 32 bits.

use crate::table;

/// Writes the words that fit in `bytes`, and counts the bytes of them all.
pub(super) struct Writer<'a> {
    pub bytes: &'a mut [u8],
    pub len: usize,
}

impl Writer<'_> {
    pub fn put<T: Word>(&mut self, value: T) {
        self.put_word(value.to_word());
    }

    fn put_word(&mut self, word: u32) {
        table::write_u32(self.bytes, self.len, word);
        self.len += size_of::<u32>();
    }

    pub fn put_long(&mut self, value: u64) {
        self.put(value as u32);
        self.put((value >> 32) as u32);
    }

    pub fn put_list(&mut self, words: &[u32]) {
        self.put(words.len() as u32);
        words.iter().for_each(|&word| self.put(word));
    }
}

/// The words that are still to be read. `None` means that they are damaged.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [[u8; 4]]);

impl<'a> Reader<'a> {
    pub fn word<T: Word>(&mut self) -> Option<T> {
        self.next().and_then(T::from_word)
    }

    pub fn long(&mut self) -> Option<u64> {
        Some(u64::from(self.word::<u32>()?) | u64::from(self.word::<u32>()?) << 32)
    }

    pub fn list(&mut self) -> Option<Reader<'a>> {
        let len: u32 = self.word()?;
        self.0.split_off(..len as usize).map(Reader)
    }
}

impl Iterator for Reader<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0.split_off_first().copied().map(u32::from_le_bytes)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Reader<'_> {}

pub(super) trait Word: Sized {
    fn to_word(self) -> u32;
    fn from_word(word: u32) -> Option<Self>;
}

impl Word for u32 {
    fn to_word(self) -> u32 {
        self
    }

    fn from_word(word: u32) -> Option<Self> {
        Some(word)
    }
}

impl Word for u8 {
    fn to_word(self) -> u32 {
        self.into()
    }

    fn from_word(word: u32) -> Option<Self> {
        word.try_into().ok()
    }
}

impl Word for f32 {
    fn to_word(self) -> u32 {
        self.to_bits()
    }

    fn from_word(word: u32) -> Option<Self> {
        Some(f32::from_bits(word)).filter(|value| !value.is_nan())
    }
}

/// No saved value has these bits: they are a NaN, and too large for a token.
const NONE: u32 = u32::MAX;

impl<T: Word> Word for Option<T> {
    fn to_word(self) -> u32 {
        self.map_or(NONE, T::to_word)
    }

    fn from_word(word: u32) -> Option<Self> {
        if word == NONE { Some(None) } else { T::from_word(word).map(Some) }
    }
}
