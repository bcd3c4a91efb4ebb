//! Tries a group's tokens in sorted order, so that a common prefix is matched or refused once.

use super::HAS_FLASH_TO_SPARE;
use super::arena::{DEAD, Full, State};
use super::automaton::Automaton;
use super::cursor::Cursor;
use crate::vocabulary::MAX_SHARED;
use crate::vocabulary::group::{ONE_BYTE_SHAPES, SHAPES};

/// `path[n]` is the cursor after n bytes of the token last tried.
type Path = [Cursor; MAX_SHARED + 1];

impl Automaton<'_> {
    /// Shows `allow` the group's allowed tokens, until it wants no more. States may move.
    pub fn walk(
        &mut self,
        group: usize,
        is_in_text: bool,
        allow: &mut dyn FnMut(usize, u32) -> bool,
    ) -> Result<(), Full> {
        let mut walk = self.vocabulary.walk(group);
        let (start, mut longest) = self.start_of_walk(is_in_text);
        // The path holds as far as `known`.
        let (mut path, mut known): (Path, _) = ([start; _], 0);
        // The state that was last asked whether it takes all that this group's tokens go on with.
        let mut looping = (DEAD, false);
        while let Some(entry) = walk.next() {
            let length = entry.bytes.len();
            let followed = match self.follow(entry.bytes, known.min(entry.shared), &mut path) {
                Ok((taken, _)) if taken < length => Some((taken, false)),
                Ok((_, cursor)) if length <= longest => {
                    self.fits(cursor).ok().map(|it| (length, it))
                }
                _ => None,
            };
            let (taken, is_allowed) = if let Some(outcome) = followed {
                known = outcome.0;
                outcome
            } else {
                let (state, taken) = self.read(entry.bytes)?;
                let is_allowed = self.if_it_fits(state)? != DEAD;
                (path[0], longest) = self.start_of_walk(is_in_text);
                (known, looping) = (0, (DEAD, false));
                (taken, is_allowed)
            };
            if taken < length {
                walk.skip_past(taken);
            } else if is_allowed && !allow(group, entry.id) {
                break;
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
        Ok(())
    }

    /// Where to walk from, and the longest token that is surely allowed if it is from there.
    #[inline]
    fn start_of_walk(&mut self, is_in_text: bool) -> (Cursor, usize) {
        let stand_in = if HAS_FLASH_TO_SPARE && is_in_text { self.stand_in() } else { None };
        let (state, longest) = stand_in.unwrap_or((self.position(), usize::MAX));
        (Cursor::of(state), longest)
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
