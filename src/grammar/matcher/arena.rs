//! The matcher's memory: shared stacks, and sets of parses with their cached transitions.
//!
//! ```text
//! | hash buckets | states →      free      ← frames |
//! state: link, parse count, a transition per byte class, then the parses
//! frame: link, then the parse to resume
//! ```
//!
//! Equal frames and equal states are stored once, so comparing addresses compares contents. When
//! the two ends meet, all that is not in use is dropped; until then it is the cache.

use crate::grammar::node::RETURN;

/// The address of a set of parses.
pub(super) type State = u16;
/// A transition that has not been worked out.
pub(super) const UNKNOWN: State = 0;
/// The set with no parses.
pub(super) const DEAD: State = 1;
/// The `parent` at the bottom of a stack.
pub(super) const BOTTOM: u16 = 0;
/// Addresses are 16 bits.
pub(super) const MAX_WORDS: usize = u16::MAX as usize;

const STATE_HEADER: usize = 2;
const PARSE_WORDS: usize = 3;
const FRAME_WORDS: usize = 4;

/// The free space ran out.
#[derive(Clone, Copy)]
pub(super) struct Full;

/// One way to go on matching.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Parse {
    pub node: u16,
    /// The rounds begun of a repetition, or the progress through a character of a class.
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

    fn words(self) -> [u16; PARSE_WORDS] {
        [self.node, self.count, self.parent]
    }
}

/// How the words are divided.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// Frames have this many buckets, a power of two, and states as many again.
    buckets: usize,
    /// The words of a state that come before its parses.
    prefix: usize,
    states_end: usize,
    frames_start: usize,
    /// Parses in the draft: the state being put together at `states_end`.
    drafted: usize,
    /// The state after the tokens accepted so far.
    pub position: State,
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
    fn rows(&self, state: usize, count: usize) -> &[[u16; PARSE_WORDS]] {
        let start = state + self.layout.prefix;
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

    /// The parse that a frame resumes. Its parent is at a higher address, or is `BOTTOM`.
    #[inline]
    pub fn frame(&self, frame: u16) -> Parse {
        self.parse_at(usize::from(frame) + 1)
    }

    #[inline]
    pub fn transition(&self, state: State, class: u8) -> State {
        self.word(usize::from(state) + STATE_HEADER + usize::from(class))
    }

    pub fn drafted(&self, index: usize) -> Option<Parse> {
        (index < self.layout.drafted).then(|| self.parse(self.layout.states_end as State, index))
    }

    pub fn is_drafted(&self, parse: Parse) -> bool {
        let draft = self.rows(self.layout.states_end, self.layout.drafted);
        draft.iter().any(|&[node, count, parent]| parse == Parse { node, count, parent })
    }
}

impl<'w> Arena<&'w mut [u16]> {
    /// An empty arena for a grammar with `class_count` byte classes.
    pub fn new(words: &'w mut [u16], class_count: u16) -> Self {
        let size = words.len().min(MAX_WORDS);
        let buckets = (size / 256 + 1).next_power_of_two();
        let layout = Layout {
            buckets,
            prefix: STATE_HEADER + usize::from(class_count),
            states_end: 2 * buckets,
            frames_start: size,
            drafted: 0,
            position: DEAD,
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

    fn set_parse(&mut self, at: usize, parse: Parse) {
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

    /// The end of the draft, if `words` more fit between it and the frames.
    fn reserve(&self, words: usize) -> Result<usize, Full> {
        let Layout { states_end, prefix, drafted, frames_start, .. } = self.layout;
        let end = states_end + prefix + PARSE_WORDS * drafted;
        if end + words <= frames_start { Ok(end) } else { Err(Full) }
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
        self.reserve(FRAME_WORDS)?;
        Ok(self.push_frame(parse))
    }

    fn push_frame(&mut self, parse: Parse) -> u16 {
        self.layout.frames_start -= FRAME_WORDS;
        let at = self.layout.frames_start;
        self.set_parse(at + 1, parse);
        self.link(self.bucket(&parse.words()), at);
        at as u16
    }

    pub fn start_draft(&mut self) {
        self.layout.drafted = 0;
    }

    /// Adds `parse` to the draft, unless it is there already.
    pub fn draft(&mut self, parse: Parse) -> Result<(), Full> {
        if !self.is_drafted(parse) {
            self.set_parse(self.reserve(PARSE_WORDS)?, parse);
            self.layout.drafted += 1;
        }
        Ok(())
    }

    /// The state that holds the drafted parses that are `wanted`, in their order.
    pub fn intern_draft(&mut self, wanted: impl Fn(Parse) -> bool) -> State {
        let (at, mut count) = (self.layout.states_end, 0);
        for index in 0..core::mem::take(&mut self.layout.drafted) {
            let parse = self.parse(at as State, index);
            if wanted(parse) {
                self.set_parse(at + self.layout.prefix + PARSE_WORDS * count, parse);
                count += 1;
            }
        }
        self.intern_state(count)
    }

    /// The state equal to the `count` parses at `states_end`, which are kept if they are new.
    fn intern_state(&mut self, count: usize) -> State {
        if count == 0 {
            return DEAD;
        }
        let at = self.layout.states_end;
        let parses = self.rows(at, count).as_flattened();
        let bucket = self.layout.buckets + self.bucket(parses);
        let mut state = self.word(bucket);
        while state != 0 {
            if self.rows(state.into(), self.parse_count(state)).as_flattened() == parses {
                return state;
            }
            state = self.word(state.into());
        }
        self.clear(at, self.layout.prefix);
        self.set(at + 1, count as u16);
        self.link(bucket, at);
        self.layout.states_end += self.layout.prefix + PARSE_WORDS * count;
        at as State
    }

    /// Drops all but the position and `kept`, and returns where `kept` now is.
    #[cold]
    pub fn collect(&mut self, kept: State) -> State {
        let position = self.layout.position;
        let (lower, upper) = (position.min(kept), position.max(kept));
        let roots = [if lower == upper { DEAD } else { lower }, upper];
        let frames =
            (self.layout.frames_start..self.words.len().min(MAX_WORDS)).len() / FRAME_WORDS;
        let top = self.layout.frames_start + FRAME_WORDS * frames;
        let oldest_first = (1..frames + 1).map(|age| top - FRAME_WORDS * age);

        // A frame's link serves first as its mark, and then as its new address.
        oldest_first.clone().for_each(|frame| self.set(frame, 0));
        for root in roots {
            for index in 0..self.parse_count(root) {
                let mut frame = self.parse(root, index).parent;
                while frame != BOTTOM && self.word(frame.into()) == 0 {
                    self.set(frame.into(), 1);
                    frame = self.frame(frame).parent;
                }
            }
        }
        let mut address = top;
        for frame in oldest_first.clone() {
            if self.word(frame) != 0 {
                address -= FRAME_WORDS;
                self.set(frame, address as u16);
                self.set_parse(frame + 1, self.forwarded(self.frame(frame as u16)));
            }
        }

        // States move down and frames up, in address order, so nothing unread is overwritten.
        self.clear(0, 2 * self.layout.buckets);
        self.layout.states_end = 2 * self.layout.buckets;
        let (first, second) = (self.relocate(roots[0]), self.relocate(roots[1]));
        self.layout.frames_start = top;
        for frame in oldest_first {
            if self.word(frame) != 0 {
                self.push_frame(self.frame(frame as u16));
            }
        }
        let moved = |state| if state == upper { second } else { first };
        self.layout.position = moved(position);
        moved(kept)
    }

    fn forwarded(&self, parse: Parse) -> Parse {
        match parse.parent {
            BOTTOM => parse,
            frame => Parse { parent: self.word(frame.into()), ..parse },
        }
    }

    fn relocate(&mut self, state: State) -> State {
        let count = self.parse_count(state);
        let start = self.layout.states_end + self.layout.prefix;
        for index in 0..count {
            self.set_parse(start + PARSE_WORDS * index, self.forwarded(self.parse(state, index)));
        }
        self.intern_state(count)
    }
}
