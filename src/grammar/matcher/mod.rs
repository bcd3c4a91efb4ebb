//! Follows a text through a grammar, a token at a time.

mod arena;
mod automaton;
mod closure;
mod cursor;
mod error;
mod forced;
mod lazy;
mod limit;
mod mask;
mod plain;
mod position;
mod record;
mod refusals;
mod shortcut;
mod survey;
mod union;
mod walk;

use core::fmt;

pub use error::{MatchError, Shortage};
pub use lazy::LazyMask;
pub use position::PositionError;
pub(super) use position::is_position;

use super::Grammar;
use crate::vocabulary::Vocabulary;
use arena::{Arena, DEAD, Full, Layout, Parse};
use automaton::Automaton;
use limit::{Limit, MEMO_WORDS};

/// Firmware does without the shortcuts that pay only in a full mask inside a string.
const HAS_FLASH_TO_SPARE: bool = !cfg!(target_os = "none");

/// A position in a grammar, and the tokens that may come next.
///
/// The storage `S` is any run of `u16` words: an array, a lent slice or a `Vec`. The matcher is
/// `Clone` if its storage is. Whatever the position does not need serves as a cache, so the size
/// changes the speed and never an answer. 1,280 words (2.5 KB) are enough for JSON, 16,384 are
/// fast, and at most 65,535 are used. Questions take `&mut self` because they fill that cache.
#[derive(Clone)]
pub struct Matcher<'a, S> {
    grammar: Grammar<'a>,
    vocabulary: Vocabulary<'a>,
    storage: S,
    layout: Layout,
    limit: Option<Limit>,
}

impl<'a, S: AsRef<[u16]> + AsMut<[u16]>> Matcher<'a, S> {
    /// A matcher before any text. What `storage` holds does not matter.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if not even that position fits.
    pub fn new(
        grammar: Grammar<'a>,
        vocabulary: Vocabulary<'a>,
        mut storage: S,
    ) -> Result<Self, MatchError> {
        let (layout, started) = start_afresh(&grammar, &vocabulary, storage.as_mut(), 0);
        started.map(|()| Self { grammar, vocabulary, storage, layout, limit: None })
    }

    /// The grammar being followed.
    pub fn grammar(&self) -> Grammar<'a> {
        self.grammar
    }

    /// The vocabulary that tokens are read in.
    pub fn vocabulary(&self) -> Vocabulary<'a> {
        self.vocabulary
    }

    /// Gives the storage back, for another matcher.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// Whether the text so far matches the whole grammar. End tokens are allowed exactly then.
    pub fn is_complete(&self) -> bool {
        self.arena().parses(self.layout.position).any(|parse| parse == Parse::COMPLETE)
    }

    /// Whether `token` may come next. An id outside the vocabulary may not.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if there is no room to find out.
    pub fn allows(&mut self, token: u32) -> Result<bool, MatchError> {
        self.run(|automaton| automaton.allows(token)).map_err(|Full| self.storage_full())
    }

    /// The tokens that may come next, as a mask for a sampler's request.
    pub fn lazy_mask(&mut self) -> LazyMask<'_, 'a, S> {
        LazyMask::new(self)
    }

    /// Sets bit `i % 32` of word `i / 32` for each token `i` that may come next, and clears the
    /// others. The mask needs [`Vocabulary::mask_words`] words, and may be longer.
    ///
    /// # Errors
    /// If the mask is too short or the storage runs out. All of the mask is then cleared.
    pub fn fill_mask(&mut self, mask: &mut [u32]) -> Result<(), MatchError> {
        mask.fill(0);
        let needed = self.vocabulary.mask_words();
        let mask = mask.get_mut(..needed).ok_or(MatchError::MaskTooShort { needed })?;
        self.run(|automaton| automaton.fill_mask(mask)).map_err(|Full| {
            mask.fill(0);
            self.storage_full()
        })
    }

    /// Moves past `token`. An allowed end token changes nothing.
    ///
    /// # Errors
    /// If the token is forbidden or the storage runs out. The position does not change.
    pub fn accept(&mut self, token: u32) -> Result<(), MatchError> {
        self.layout.position = match self.run(|automaton| automaton.after_token(token)) {
            Ok(DEAD) => return Err(MatchError::Forbidden(token)),
            Ok(state) => state,
            Err(Full) => return Err(self.storage_full()),
        };
        if let Some(limit) = &mut self.limit {
            limit.left = limit.left.saturating_sub((!self.vocabulary.is_end(token)).into());
        }
        Ok(())
    }

    /// Goes back to before any text, keeping the cache if there is room. A limit is as it was set;
    /// if a whole text does not fit in it, no token is allowed.
    pub fn reset(&mut self) {
        if let Some(limit) = &mut self.limit {
            limit.left = limit.whole;
        }
        if let Ok(start) = self.run(|automaton| automaton.start()) {
            self.layout.position = start;
        } else {
            // This fitted in `new`. If a limit has taken its room, nothing is allowed.
            let words = self.storage.as_mut().get_mut(..self.layout.length).unwrap_or_default();
            let memos = self.limit.map_or(0, |_| MEMO_WORDS);
            (self.layout, _) = start_afresh(&self.grammar, &self.vocabulary, words, memos);
        }
    }

    /// How many bytes [`save`](Self::save) would write now.
    pub fn saved_size(&self) -> usize {
        position::saved_size(&self.arena(), self.limit)
    }

    /// Writes the position and its limit to the start of `buffer`, and returns their size. The bytes
    /// are the same on every target and with any storage.
    ///
    /// # Errors
    /// [`PositionError::BufferTooSmall`], with the size needed.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, PositionError> {
        position::save(&self.grammar, &self.arena(), self.limit, buffer)
    }

    /// Moves to a position that was saved under the same grammar, and returns its size. The limit is
    /// the saved one, or none. Bytes after the position are ignored.
    ///
    /// # Errors
    /// If the bytes are damaged, are of another grammar or do not fit. The position does not change.
    pub fn restore(&mut self, saved: &[u8]) -> Result<usize, PositionError> {
        let saved = position::open(&self.grammar, saved)?;
        let restored = self.change_limit(saved.limit, |automaton| automaton.restore(&saved));
        restored.unwrap_or(Err(PositionError::StorageFull)).map(|()| saved.size)
    }

    pub(super) fn allows_most(&mut self) -> Result<bool, MatchError> {
        self.run(|automaton| automaton.allows_most()).map_err(|Full| self.storage_full())
    }

    fn arena(&self) -> Arena<&[u16]> {
        let words = self.storage.as_ref().get(..self.layout.length).unwrap_or_default();
        Arena { words, layout: self.layout }
    }

    fn storage_full(&self) -> MatchError {
        MatchError::storage_full(&self.arena())
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut Automaton<'_>) -> T) -> T {
        let Self { grammar, vocabulary, storage, layout, limit } = self;
        let (words, limit_words) =
            storage.as_mut().split_at_mut_checked(layout.length).unwrap_or_default();
        let arena = Arena { words, layout: *layout };
        let mut automaton =
            Automaton { grammar, vocabulary, arena, limit: limit.as_ref(), limit_words };
        let outcome = work(&mut automaton);
        *layout = automaton.arena.layout;
        outcome
    }
}

/// Clears `words`. If the start does not fit, the position is one that allows nothing.
fn start_afresh(
    grammar: &Grammar<'_>,
    vocabulary: &Vocabulary<'_>,
    words: &mut [u16],
    memos: usize,
) -> (Layout, Result<(), MatchError>) {
    let arena = Arena::new(words, grammar.class_count, memos);
    let mut automaton = Automaton { grammar, vocabulary, arena, limit: None, limit_words: &mut [] };
    let started = automaton.start().map(|start| automaton.arena.layout.position = start);
    let arena = automaton.arena.shared();
    (arena.layout, started.map_err(|Full| MatchError::storage_full(&arena)))
}

impl<S> fmt::Debug for Matcher<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matcher")
            .field("grammar", &self.grammar)
            .field("vocabulary", &self.vocabulary)
            .finish_non_exhaustive()
    }
}
