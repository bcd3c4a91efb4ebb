//! The matcher's memory: a graph of stacks, and sets of parses with their cached transitions.
//!
//! ```text
//! | hash buckets | states → | draft →      free      ← frames |
//! state: link, parse count, a transition per byte class, memos if there is a limit, then the parses
//! frame: link, then the parse to resume
//! ```
//!
//! Equal frames and equal states are stored once, so comparing addresses compares contents. A frame
//! refers only to older ones, which have higher addresses. When the two ends meet, all that is not
//! in use is dropped; until then it is the cache.

mod collect;

use crate::grammar::node::RETURN;

/// The address of a set of parses.
pub(super) type State = u16;
/// A transition that has not been worked out.
pub(super) const UNKNOWN: State = 0;
/// The set with no parses.
pub(super) const DEAD: State = 1;
/// The `parent` at the bottom of a stack.
pub(super) const BOTTOM: u16 = 0;
/// The `count` of a repetition that is past its minimum and acts as if it had no maximum.
pub(super) const UNCOUNTED: u16 = u16::MAX;
/// Addresses are 16 bits.
pub(super) const MAX_WORDS: usize = u16::MAX as usize;

const STATE_HEADER: usize = 2;
const PARSE_WORDS: usize = 3;
pub(super) const FRAME_WORDS: usize = 4;

/// The free space ran out.
#[derive(Clone, Copy)]
pub(super) struct Full;

/// One way to go on matching.
///
/// As a frame, a parse at `RETURN` is a *union*: it stands for the stacks of the frame in `count`
/// and those of the frame in `parent`. So parses that differ only below their tops are one parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Parse {
    pub node: u16,
    /// The rounds begun of a repetition, the bytes taken of a text, or the progress through a
    /// character of a class.
    pub count: u16,
    /// The frame to resume when this sequence ends.
    pub parent: u16,
}

impl Parse {
    /// Nothing remains to be matched.
    pub const COMPLETE: Self = Self::new(RETURN, BOTTOM);

    pub const fn new(node: u16, parent: u16) -> Self {
        Self { node, count: 0, parent }
    }

    /// The node and the count, as one number.
    pub fn top(self) -> u32 {
        u32::from(self.node) << 16 | u32::from(self.count)
    }

    /// The frames that this one refers to, as a frame.
    pub fn below(self) -> [u16; 2] {
        [if self.node == RETURN { self.count } else { BOTTOM }, self.parent]
    }

    /// The same frame, referring to other addresses.
    pub fn moved(self, mut address: impl FnMut(u16) -> u16) -> Self {
        let count = if self.node == RETURN { address(self.count) } else { self.count };
        Self { node: self.node, count, parent: address(self.parent) }
    }

    pub fn words(self) -> [u16; PARSE_WORDS] {
        [self.node, self.count, self.parent]
    }

    pub fn from_words(&[node, count, parent]: &[u16; PARSE_WORDS]) -> Self {
        Self { node, count, parent }
    }
}

/// How the words are divided.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// Frames have this many buckets, a power of two, and states as many again.
    buckets: usize,
    /// The words of a state that come before its parses.
    prefix: usize,
    /// Where a state's memos start, which is at its parses if it has none.
    memos_at: usize,
    /// The words of the storage that are the arena's. A limit has the rest.
    pub length: usize,
    states_end: usize,
    frames_start: usize,
    /// Parses in the draft: the state being put together at `states_end`.
    drafted: usize,
    /// The state after the tokens accepted so far.
    pub position: State,
    /// The last lone parse that was expanded, and the state that it gave.
    pub expanded: (Parse, State),
    /// The address of some words among the states that are a record of a walk, or 0.
    record: u16,
}

#[derive(Clone, Copy)]
pub(super) struct Arena<W> {
    pub words: W,
    pub layout: Layout,
}

impl<W: AsRef<[u16]>> Arena<W> {
    #[inline]
    fn word(&self, at: usize) -> u16 {
        self.words.as_ref().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn parse_at(&self, at: usize) -> Parse {
        match self.words.as_ref().get(at..) {
            Some(&[node, count, parent, ..]) => Parse { node, count, parent },
            _ => Parse::COMPLETE,
        }
    }

    #[inline]
    fn rows(&self, start: usize, count: usize) -> &[[u16; PARSE_WORDS]] {
        let words = self.words.as_ref().get(start..start + PARSE_WORDS * count);
        words.unwrap_or_default().as_chunks().0
    }

    #[inline]
    pub fn parse_count(&self, state: State) -> usize {
        if state > DEAD { self.word(usize::from(state) + 1).into() } else { 0 }
    }

    #[inline]
    pub fn parse(&self, state: State, index: usize) -> Parse {
        self.parse_at(usize::from(state) + self.layout.prefix + PARSE_WORDS * index)
    }

    pub fn parses(&self, state: State) -> impl Iterator<Item = Parse> {
        (0..self.parse_count(state)).map(move |index| self.parse(state, index))
    }

    /// The parse that a frame resumes, or the union that it is.
    #[inline]
    pub fn frame(&self, frame: u16) -> Parse {
        self.parse_at(usize::from(frame) + 1)
    }

    #[inline]
    pub fn transition(&self, state: State, class: u8) -> State {
        self.word(usize::from(state) + STATE_HEADER + usize::from(class))
    }

    #[inline]
    pub fn memo(&self, state: State, index: usize) -> u16 {
        self.word(usize::from(state) + self.layout.memos_at + index)
    }

    pub fn shared(&self) -> Arena<&[u16]> {
        Arena { words: self.words.as_ref(), layout: self.layout }
    }

    /// The words that are in use as storage.
    pub fn size(&self) -> usize {
        self.words.as_ref().len().min(MAX_WORDS)
    }

    /// The address of each frame, newest first.
    pub fn frames(
        &self,
    ) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + use<W> {
        let start = self.layout.frames_start;
        (0..(start..self.size()).len() / FRAME_WORDS)
            .map(move |it| (start + FRAME_WORDS * it) as u16)
    }

    /// The first frame of a union and the rest of it, if `frame` is one.
    #[inline]
    pub fn split_union(&self, frame: u16) -> Option<(u16, u16)> {
        let Parse { node, count, parent } = self.frame(frame);
        (frame != BOTTOM && node == RETURN).then_some((count, parent))
    }

    /// The parses of the draft.
    #[inline]
    pub fn draft(&self) -> impl ExactSizeIterator<Item = Parse> {
        self.rows(self.layout.states_end, self.layout.drafted).iter().map(Parse::from_words)
    }

    #[inline]
    pub fn draft_len(&self) -> usize {
        self.layout.drafted
    }

    #[inline]
    pub fn drafted(&self, index: usize) -> Parse {
        self.parse_at(self.draft_address(index).into())
    }

    /// An address that no frame has, by which one parse of the draft can refer to another.
    #[inline]
    pub fn draft_address(&self, index: usize) -> u16 {
        (self.layout.states_end + PARSE_WORDS * index) as u16
    }

    /// The parse of the draft with this address, if it is not that of a frame.
    #[inline]
    pub fn drafted_at(&self, address: u16) -> Option<Parse> {
        let address = usize::from(address);
        (1..self.layout.frames_start).contains(&address).then(|| self.parse_at(address))
    }
}

impl<'w> Arena<&'w mut [u16]> {
    /// An empty arena for a grammar with `class_count` byte classes.
    pub fn new(words: &'w mut [u16], class_count: u16, memos: usize) -> Self {
        let memos_at = STATE_HEADER + usize::from(class_count);
        let size = words.len().min(MAX_WORDS);
        let buckets = (size / 256 + 1).next_power_of_two();
        let layout = Layout {
            buckets,
            prefix: memos_at + memos,
            memos_at,
            length: words.len(),
            states_end: 2 * buckets,
            frames_start: size,
            drafted: 0,
            position: DEAD,
            expanded: (Parse::COMPLETE, UNKNOWN),
            record: 0,
        };
        let mut arena = Self { words, layout };
        arena.clear(0, 2 * buckets);
        arena
    }

    #[inline]
    fn set(&mut self, at: usize, value: u16) {
        if let Some(word) = self.words.get_mut(at) {
            *word = value;
        }
    }

    #[inline]
    pub fn set_parse(&mut self, at: usize, parse: Parse) {
        if let Some(place) = self.words.get_mut(at..).and_then(<[_]>::first_chunk_mut) {
            *place = parse.words();
        }
    }

    fn clear(&mut self, start: usize, length: usize) {
        self.words.get_mut(start..start + length).unwrap_or_default().fill(0);
    }

    pub fn set_transition(&mut self, state: State, class: u8, target: State) {
        self.set(usize::from(state) + STATE_HEADER + usize::from(class), target);
    }

    pub fn set_memo(&mut self, state: State, index: usize, value: u16) {
        if state > DEAD {
            self.set(usize::from(state) + self.layout.memos_at + index, value);
        }
    }

    /// Sets `words` aside as the record, if there is none and they fit.
    pub fn make_record(&mut self, words: usize) {
        self.layout.drafted = 0;
        if let (0, Ok(at)) = (self.layout.record, self.reserve(words)) {
            (self.layout.record, self.layout.states_end) = (at as u16, at + words);
        }
    }

    #[inline]
    pub fn record(&mut self, words: usize) -> Option<&mut [u16]> {
        let at = usize::from(self.layout.record);
        self.words.get_mut(at..at + words).filter(|_| at != 0)
    }

    /// The end of the draft, if `words` more fit between it and the frames.
    #[inline]
    fn reserve(&self, words: usize) -> Result<usize, Full> {
        let end = self.layout.states_end + PARSE_WORDS * self.layout.drafted;
        if end + words <= self.layout.frames_start { Ok(end) } else { Err(Full) }
    }

    fn bucket(&self, words: &[u16]) -> usize {
        let mix = |hash: u32, &word: &u16| (hash ^ u32::from(word)).wrapping_mul(0x9E37_79B1);
        (words.iter().fold(0, mix) >> 16) as usize & (self.layout.buckets - 1)
    }

    fn link(&mut self, bucket: usize, at: usize) {
        self.set(at, self.word(bucket));
        self.set(bucket, at as u16);
    }

    /// The frame that resumes `parse`.
    pub fn intern_frame(&mut self, parse: Parse) -> Result<u16, Full> {
        let mut frame = self.word(self.bucket(&parse.words()));
        while frame != 0 {
            if self.frame(frame) == parse {
                return Ok(frame);
            }
            frame = self.word(frame.into());
        }
        self.push_frame(parse)
    }

    /// A new frame, which is the newest even if an equal one exists.
    pub fn push_frame(&mut self, parse: Parse) -> Result<u16, Full> {
        self.reserve(FRAME_WORDS)?;
        self.layout.frames_start -= FRAME_WORDS;
        let at = self.layout.frames_start;
        self.set_parse(at + 1, parse);
        self.link(self.bucket(&parse.words()), at);
        Ok(at as u16)
    }

    /// Keeps the first `count` parses of the draft.
    pub fn truncate_draft(&mut self, count: usize) {
        self.layout.drafted = count;
    }

    #[inline]
    pub fn push_draft(&mut self, parse: Parse) -> Result<(), Full> {
        self.set_parse(self.reserve(PARSE_WORDS)?, parse);
        self.layout.drafted += 1;
        Ok(())
    }

    #[inline]
    pub fn set_drafted(&mut self, index: usize, parse: Parse) {
        self.set_parse(self.draft_address(index).into(), parse);
    }

    /// The state that holds the parses of the draft, in their order.
    pub fn intern_draft(&mut self) -> Result<State, Full> {
        let Layout { states_end: at, prefix, drafted: count, .. } = self.layout;
        if count == 0 {
            return Ok(DEAD);
        }
        let parses = self.rows(at, count).as_flattened();
        let bucket = self.layout.buckets + self.bucket(parses);
        let mut state = self.word(bucket);
        while state != 0 {
            let held = self.rows(usize::from(state) + prefix, self.parse_count(state));
            if held.len() == count && held.as_flattened().iter().zip(parses).all(|(a, b)| a == b) {
                return Ok(state);
            }
            state = self.word(state.into());
        }
        self.layout.states_end = self.reserve(prefix)? + prefix;
        self.layout.drafted = 0;
        for from in (0..count).rev().map(|index| at + PARSE_WORDS * index) {
            self.set_parse(from + prefix, self.parse_at(from));
        }
        self.clear(at, prefix);
        self.set(at + 1, count as u16);
        self.link(bucket, at);
        Ok(at as State)
    }
}
