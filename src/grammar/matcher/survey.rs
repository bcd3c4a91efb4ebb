//! Where the allowed tokens are, in a few hundred bytes whatever the vocabulary's size.
//!
//! Groups that are decided at once need only their limits. The tokens that a walk finds are noted in
//! three small filters: their groups, the words of the mask that they are in, and the mask folded
//! onto a few words. Few other tokens pass all three, and testing them tells them apart.

use core::ops::{Range, RangeInclusive};

use super::arena::Full;
use super::automaton::Automaton;
use super::mask::set_bits;
use crate::kernel::ROOMY;
use crate::vocabulary::Vocabulary;
use crate::vocabulary::group::{LONGEST_SHAPED, SHAPED};

/// Words of the mask that are worked out together.
const TILE: usize = 8;
/// A word with this many tokens is given to the sampler as one run, gaps and all.
const CROWDED: u32 = 4;
/// The filters are on the stack, of which a chip has little.
const FILTER_WORDS: usize = if ROOMY { 64 } else { 16 };
/// With this many tokens in them the filters pass nearly all, so the walks may as well stop.
const SATURATED: usize = 32 * FILTER_WORDS;

/// How many tokens are tried to see whether most are allowed, and how many of them may be refused.
const PROBES: u32 = 16;
const MOST_REFUSED: usize = 4;

pub(super) struct Survey {
    limits: [u32; SHAPED],
    /// A bit for each shaped group in which a walk found a token.
    walked: u8,
    /// A bit for each `1 << shift` words of the mask.
    occupied: [u32; FILTER_WORDS],
    shift: u8,
    folded: [u32; FILTER_WORDS],
    /// The candidates in the mask's words from `tile_start` on. The first in each is allowed.
    tile: [u32; TILE],
    tile_start: Option<usize>,
}

impl Automaton<'_> {
    /// Estimated from tokens that are spread evenly over the ids.
    pub fn allows_most(&mut self) -> Result<bool, Full> {
        let (count, mut refused) = (self.vocabulary.token_count(), 0);
        for probe in 0..PROBES {
            refused += usize::from(!self.allows(count * (2 * probe + 1) / (2 * PROBES))?);
            if refused > MOST_REFUSED {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Survey {
    pub const EMPTY: Self = Self {
        limits: [0; SHAPED],
        walked: 0,
        occupied: [0; FILTER_WORDS],
        shift: 0,
        folded: [0; FILTER_WORDS],
        tile: [0; TILE],
        tile_start: None,
    };

    /// Fills an empty survey from the automaton's position.
    pub fn take(&mut self, automaton: &mut Automaton<'_>) -> Result<(), Full> {
        let vocabulary = *automaton.vocabulary;
        let blocks = vocabulary.mask_words().div_ceil(32 * FILTER_WORDS);
        self.shift = blocks.next_power_of_two().trailing_zeros() as u8;
        automaton.each_token_item(&mut |tokens| self.note_all(tokens))?;
        if automaton.is_complete() {
            vocabulary.end_tokens().for_each(|token| self.note(token));
        }
        let mut found = 0;
        self.limits = automaton.each_text(&mut |group, token| {
            self.walked |= 1_u8.unbounded_shl(group as u32);
            self.note(token);
            found += 1;
            found < SATURATED
        })?;
        if found >= SATURATED {
            (self.occupied, self.folded) = ([!0; FILTER_WORDS], [!0; FILTER_WORDS]);
        }
        Ok(())
    }

    fn note(&mut self, token: u32) {
        let (word, block) = (token as usize / 32, (token / 32) >> self.shift);
        if let (Some(folded), Some(occupied)) =
            (self.folded.get_mut(word % FILTER_WORDS), self.occupied.get_mut(block as usize / 32))
        {
            *folded |= 1 << (token % 32);
            *occupied |= 1 << (block % 32);
        }
    }

    fn note_all(&mut self, tokens: RangeInclusive<u32>) {
        let (low, high) = tokens.into_inner();
        self.walked = u8::MAX;
        set_bits(&mut self.occupied, (low / 32) >> self.shift..=(high / 32) >> self.shift);
        (low..=high).take(32 * FILTER_WORDS).for_each(|token| self.note(token));
    }

    /// The first word from `word` on that may hold a token that was noted.
    fn next_occupied(&self, word: usize) -> Option<usize> {
        let mut block = word >> self.shift;
        loop {
            match self.occupied.get(block / 32)? >> (block % 32) {
                0 => block = (block | 31) + 1,
                bits => {
                    return Some(word.max((block + bits.trailing_zeros() as usize) << self.shift));
                }
            }
        }
    }

    /// Writes the mask's words from `first` on, with a few more tokens than are allowed.
    pub fn candidates(&self, vocabulary: &Vocabulary<'_>, first: usize, words: &mut [u32]) {
        self.noted(vocabulary, first, words);
        vocabulary.allow_shaped(&self.limits, first, words);
    }

    /// Writes the tokens that pass the filters.
    fn noted(&self, vocabulary: &Vocabulary<'_>, first: usize, words: &mut [u32]) {
        words.fill(0);
        if self.next_occupied(first).is_none_or(|word| word >= first + words.len()) {
            return;
        }
        let limits = core::array::from_fn(|it| LONGEST_SHAPED * u32::from(self.walked >> it & 1));
        vocabulary.allow_shaped(&limits, first, words);
        for (index, word) in (first..).zip(words) {
            let block = index >> self.shift;
            let occupied = self.occupied.get(block / 32).map_or(0, |bits| bits >> (block % 32));
            *word = match self.folded.get(index % FILTER_WORDS) {
                Some(folded) if occupied & 1 == 1 => (*word | vocabulary.unshaped(index)) & folded,
                _ => 0,
            };
        }
    }

    fn load_tile(&mut self, automaton: &mut Automaton<'_>, start: usize) -> Result<(), Full> {
        let mut tile = [0; TILE];
        self.noted(automaton.vocabulary, start, &mut tile);
        for (index, word) in (start as u32..).zip(&mut tile) {
            let mut untested = *word;
            while untested != 0 {
                let bit = untested.trailing_zeros();
                if !automaton.allows(32 * index + bit)? {
                    *word ^= 1 << bit;
                } else if word.count_ones() >= CROWDED {
                    break;
                }
                untested &= untested - 1;
            }
        }
        automaton.vocabulary.allow_shaped(&self.limits, start, &mut tile);
        (self.tile, self.tile_start) = (tile, Some(start));
        Ok(())
    }

    /// As [`Mask::next_run`](crate::Mask::next_run). A run lies in one word that has an allowed token.
    pub fn next_run(
        &mut self,
        automaton: &mut Automaton<'_>,
        from: u32,
    ) -> Result<Range<u32>, Full> {
        let (mut index, mut wanted) = (from as usize / 32, !0 << (from % 32));
        loop {
            let held = self.tile_start.and_then(|start| self.tile.get(index.wrapping_sub(start)));
            let Some(word) = held.map(|word| word & wanted) else {
                let words = automaton.vocabulary.mask_words();
                let has_groups = self.limits.iter().any(|&limit| limit > 0);
                let start = if has_groups { Some(index) } else { self.next_occupied(index) };
                let Some(start) = start.filter(|&start| start < words) else {
                    return Ok(u32::MAX..u32::MAX);
                };
                self.load_tile(automaton, start)?;
                (index, wanted) = (start, if start == index { wanted } else { !0 });
                continue;
            };
            if word != 0 {
                let (base, first) = (32 * index as u32, word.trailing_zeros());
                let end = match word.count_ones() {
                    CROWDED.. => 32 - word.leading_zeros(),
                    _ => first + (word >> first).trailing_ones(),
                };
                return Ok(base + first..base + end);
            }
            (index, wanted) = (index + 1, !0);
        }
    }
}
