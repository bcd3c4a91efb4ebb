//! Tries a group's tokens in sorted order, so that a common prefix is matched or refused once.

use super::HAS_FLASH_TO_SPARE;
use super::arena::{DEAD, Full, State};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::vocabulary::MAX_SHARED;
use crate::vocabulary::group::{ONE_BYTE_SHAPES, SHAPES};

/// `path[n]` is the cursor after n bytes of the token last tried.
type Path = [Cursor; MAX_SHARED + 1];

/// A search of the group costs about as much as trying this many first bytes.
const WORTH_A_SEARCH: u8 = 4;

impl Automaton<'_> {
    /// Shows `allow` the group's allowed tokens, until it wants no more. States may move.
    /// `is_in_text` is for the irregular group, where all other groups were decided as one.
    pub fn walk(
        &mut self,
        group: usize,
        is_in_text: bool,
        allow: &mut dyn FnMut(usize, u32) -> bool,
    ) -> Result<(), Full> {
        let is_in_text = HAS_FLASH_TO_SPARE && is_in_text;
        let (start, mut longest) = self.start_of_walk(is_in_text);
        if is_in_text && self.replay(start, longest, allow).is_some() {
            return Ok(());
        }
        let mut record = if is_in_text { self.begin_record() } else { None };
        let mut walk = self.vocabulary.walk(group);
        let size = walk.remaining().unwrap_or(0);
        // The path holds as far as `known`.
        let (mut path, mut known): (Path, _) = ([Cursor::of(start); _], 0);
        // The state that was last asked whether it takes all that this group's tokens go on with.
        let mut looping = (DEAD, false);
        let mut sought = [0; 2];
        while let Some(entry) = walk.next() {
            let length = entry.bytes.len();
            let followed = match self.follow(entry.bytes, known.min(entry.shared), &mut path) {
                Ok((taken, _)) if taken < length => Some((taken, false)),
                Ok((_, cursor)) if length <= longest => {
                    let rank = || size.wrapping_sub(walk.remaining().unwrap_or(0) + 1);
                    record = record.filter(|&it| self.note(it, rank(), length, cursor).is_some());
                    self.fits(cursor).ok().map(|fits| (length, fits))
                }
                _ => None,
            };
            let (taken, is_allowed) = if let Some(outcome) = followed {
                known = outcome.0;
                outcome
            } else {
                let (state, taken) = self.read(entry.bytes)?;
                let is_allowed = self.if_it_fits(state)? != DEAD;
                let start = self.start_of_walk(is_in_text);
                (path[0], longest) = (Cursor::of(start.0), start.1);
                (known, looping, record) = (0, (DEAD, false), None);
                (taken, is_allowed)
            };
            if taken < length {
                // Only in a damaged table could a search lead back.
                match self.far_ahead(&path, entry.bytes, taken, known).filter(|&it| it > sought) {
                    Some(start) => {
                        let key = start.strip_suffix(&[0]).unwrap_or(&start);
                        (walk, known, sought) = (self.vocabulary.walk_from(group, key), 0, start);
                    }
                    None => walk.skip_past(taken),
                }
            } else if is_allowed && !allow(group, entry.id) {
                return Ok(());
            } else if HAS_FLASH_TO_SPARE
                && is_allowed
                && let Some(shape) = SHAPES.get(group).filter(|_| group < ONE_BYTE_SHAPES)
                && let Some((state, depth)) = last_loop(&path, known)
            {
                if looping.0 != state {
                    looping = (state, self.loops_over(state, shape.rest));
                }
                while looping.1
                    && let Some(token) = walk.next_under(depth)
                {
                    if !allow(group, token) {
                        return Ok(());
                    }
                }
            }
        }
        if let Some(words) = record {
            self.seal_record(words, start);
        }
        Ok(())
    }

    /// Where to walk from, and the longest token that is surely allowed if it is from there.
    #[inline]
    fn start_of_walk(&mut self, is_in_text: bool) -> (State, usize) {
        let stand_in = if HAS_FLASH_TO_SPARE && is_in_text { self.stand_in() } else { None };
        stand_in.unwrap_or((self.position(), usize::MAX))
    }

    /// After a refused first byte, or one after a first space: how the next token that may be allowed
    /// starts, if that is far ahead. A second byte of zero is none.
    #[inline]
    fn far_ahead(&self, path: &Path, bytes: &[u8], taken: usize, known: usize) -> Option<[u8; 2]> {
        let (cursor, refused) = match (taken, bytes) {
            _ if known != taken => return None,
            (0, &[first, ..]) => (path[0], first),
            (1, &[b' ', second, ..]) => (path[1], second),
            _ => return None,
        };
        let next = self.next_possible(cursor.place().ok()?, refused);
        match (taken, next) {
            (_, Some(next)) if next - refused < WORTH_A_SEARCH => None,
            (0, next) => Some([next.unwrap_or(u8::MAX), 0]).filter(|it| it[0] > refused),
            (_, Some(next)) => Some([b' ', next]),
            (_, None) => Some([b' ' + 1, 0]),
        }
    }
}

/// If the last of `length` bytes left the state as it was: that state, and how many bytes, at least
/// one, lead to it.
#[inline]
fn last_loop(path: &Path, length: usize) -> Option<(State, usize)> {
    let [before @ .., last] = path.get(1..=length)? else { return None };
    let state = last.place().ok()?;
    let rounds = before.iter().rev().take_while(|it| it.place() == Ok(state)).count();
    (rounds > 0).then_some((state, length - rounds))
}
