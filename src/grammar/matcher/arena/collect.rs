//! Drops the cache, and moves what is left.

use super::{
    Arena, BOTTOM, DEAD, FRAME_WORDS, Full, Layout, MAX_WORDS, PARSE_WORDS, Parse, State, UNKNOWN,
};

/// The indices below `count`, in the order in which things can move without overwriting each other.
fn in_moving_order(count: usize, is_upwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| if is_upwards { count - 1 - index } else { index })
}

impl Arena<&mut [u16]> {
    /// Gives an arena `length` words of its storage, and its states so many memos. If the position
    /// would not fit, the arena stays as it was, but for its cache.
    pub fn reshape(
        storage: &mut [u16],
        layout: &mut Layout,
        length: usize,
        memos: usize,
    ) -> Result<(), Full> {
        let mut arena =
            Arena { words: storage.get_mut(..layout.length).ok_or(Full)?, layout: *layout };
        arena.collect(DEAD);
        let (old_size, frames) = (arena.size(), arena.frames().len());
        *layout = arena.layout;
        let (old, size) = (*layout, length.min(MAX_WORDS));
        let (prefix, parses) = (old.memos_at + memos, arena.parse_count(old.position));
        let states_end = 2 * old.buckets + prefix + PARSE_WORDS * parses;
        let frames_start = size.checked_sub(FRAME_WORDS * frames).filter(|&it| it >= states_end);
        let frames_start = frames_start.ok_or(Full)?;

        let shift = size.wrapping_sub(old_size) as u16;
        let moved = |parse: Parse| {
            parse.moved(|frame| if frame == BOTTOM { BOTTOM } else { frame.wrapping_add(shift) })
        };
        let mut arena = Arena { words: &mut *storage, layout: old };
        for index in in_moving_order(parses, prefix > old.prefix) {
            let at = usize::from(old.position) + prefix + PARSE_WORDS * index;
            arena.set_parse(at, moved(arena.parse(old.position, index)));
        }
        for offset in in_moving_order(frames, size > old_size).map(|it| FRAME_WORDS * it) {
            let frame = arena.frame((old.frames_start + offset) as u16);
            arena.set_parse(frames_start + offset + 1, moved(frame));
        }
        let new = Layout { prefix, length, states_end, frames_start, ..old };
        let mut arena = Arena { words: storage.get_mut(..length).ok_or(Full)?, layout: new };
        // This links them anew.
        arena.collect(DEAD);
        *layout = arena.layout;
        Ok(())
    }

    /// Drops all but the position and `kept`, and returns where `kept` now is.
    #[cold]
    pub fn collect(&mut self, kept: State) -> State {
        let position = self.layout.position;
        let (lower, upper) = (position.min(kept), position.max(kept));
        let roots = [if lower == upper { DEAD } else { lower }, upper];
        let frames = self.frames();

        // A frame's link serves first as its mark, and then as its new address. Marking `BOTTOM`
        // writes to a bucket, and those are cleared below.
        frames.clone().for_each(|frame| self.set(frame.into(), 0));
        for root in roots {
            for index in 0..self.parse_count(root) {
                self.set(self.parse(root, index).parent.into(), 1);
            }
        }
        for frame in frames.clone() {
            if self.word(frame.into()) != 0 {
                self.frame(frame).below().into_iter().for_each(|below| self.set(below.into(), 1));
            }
        }
        let mut address = self.size();
        for frame in frames.clone().rev().map(usize::from) {
            if self.word(frame) != 0 {
                address -= FRAME_WORDS;
                self.set(frame, address as u16);
                self.set_parse(frame + 1, self.forwarded(self.frame(frame as u16)));
            }
        }

        // States move down and frames up, in address order, so nothing unread is overwritten, and
        // nothing can fail to fit.
        self.clear(0, 2 * self.layout.buckets);
        self.layout.states_end = 2 * self.layout.buckets;
        let (first, second) = (self.relocate(roots[0]), self.relocate(roots[1]));
        self.layout.drafted = 0;
        self.layout.frames_start = self.size();
        for frame in frames.rev() {
            if self.word(frame.into()) != 0 {
                _ = self.push_frame(self.frame(frame));
            }
        }
        let moved = |state| if state == upper { second } else { first };
        self.layout.position = moved(position);
        (self.layout.expanded.1, self.layout.record) = (UNKNOWN, 0);
        moved(kept)
    }

    fn forwarded(&self, parse: Parse) -> Parse {
        parse.moved(|frame| if frame == BOTTOM { BOTTOM } else { self.word(frame.into()) })
    }

    fn relocate(&mut self, state: State) -> State {
        self.layout.drafted = self.parse_count(state);
        for index in 0..self.layout.drafted {
            self.set_drafted(index, self.forwarded(self.parse(state, index)));
        }
        self.intern_draft().unwrap_or(DEAD)
    }
}
