//! The text that a grammar leaves no choice about.

use super::arena::{DEAD, Full, Parse, State};
use super::automaton::Automaton;
use super::cursor::Cursor;
use super::{MatchError, Matcher};
use crate::grammar::node::Node;
use crate::vocabulary::group;

/// The bytes of forced text that one call turns into tokens.
const WINDOW: usize = 64;

impl<S: AsRef<[u16]> + AsMut<[u16]>> Matcher<'_, S> {
    /// The bytes that must come next, as many as `buffer` holds. They stop where the text could
    /// end or a token item could match, which may be inside a character. The position stays.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if there is no room to find out.
    pub fn forced_bytes<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8], MatchError> {
        self.run(|automaton| automaton.forced_bytes(buffer)).map_err(|Full| self.storage_full())
    }

    /// Tokens that can be accepted without sampling, as many as `buffer` holds. The position
    /// stays: accept each, and then ask again.
    ///
    /// They spell the start of the [forced bytes](Self::forced_bytes), or are the one token that a
    /// token item names. They stop before any split that a longer allowed token would cross, or that
    /// [`Vocabulary::encode`](crate::vocabulary::Vocabulary::encode) would not make. End tokens are
    /// never among them.
    ///
    /// # Errors
    /// [`MatchError::StorageFull`] if there is no room to find out.
    pub fn forced_tokens<'b>(&mut self, buffer: &'b mut [u32]) -> Result<&'b [u32], MatchError> {
        match self.run(|automaton| automaton.forced_tokens(buffer)) {
            Ok(count) => Ok(buffer.get(..count).unwrap_or_default()),
            Err(Full) => Err(self.storage_full()),
        }
    }
}

impl Automaton<'_> {
    fn forced_bytes<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8], Full> {
        let (mut state, mut length) = (self.position(), 0);
        for place in &mut *buffer {
            let Some(only) = self.with_room(state, Self::only_step)? else { break };
            (*place, state) = only;
            length += 1;
        }
        Ok(buffer.get(..length).unwrap_or_default())
    }

    /// The byte that alone can follow, and where it leads.
    fn only_step(&mut self, state: State) -> Result<Option<(u8, State)>, Full> {
        let is_no_text =
            |it: Parse| it == Parse::COMPLETE || self.grammar.node(it.node).is_token_item();
        if self.arena.parses(state).any(is_no_text) {
            return Ok(None);
        }
        let mut only = None;
        for byte in 1..=u8::MAX {
            let target = self.step(state, byte)?;
            if target != DEAD && only.replace((byte, target)).is_some() {
                return Ok(None);
            }
        }
        Ok(only)
    }

    /// Returns how many there are.
    fn forced_tokens(&mut self, buffer: &mut [u32]) -> Result<usize, Full> {
        if let (Some(token), Some(first)) = (self.only_token_item(), buffer.first_mut()) {
            *first = token;
            return Ok((!self.vocabulary.is_end(token) && self.allows(token)?).into());
        }
        let (mut text, mut spelling) = ([0; WINDOW], [0; WINDOW]);
        let text = self.forced_bytes(&mut text)?;
        let settled = self.first_crossing(text)?;
        // Without a token for each character there is no merging to go by.
        let merged = self.vocabulary.spell(text, &mut spelling).ok();
        let (mut end, mut count) = (0, 0);
        for place in buffer {
            let rest = text.get(end..).unwrap_or_default();
            let Some((token, length)) = self.vocabulary.longest_prefix(rest) else { break };
            end += length;
            if end > settled || merged.is_some_and(|merged| merged.get(count) != Some(&token)) {
                break;
            }
            let (state, _) = self.read(text.get(..end).unwrap_or_default())?;
            let spent = count as u32 + 1;
            if !self.with_room(state, |this, state| this.fits_before(Cursor::of(state), spent))? {
                break;
            }
            (*place, count) = (token, count + 1);
        }
        Ok(count)
    }

    /// The token that every parse waits for.
    fn only_token_item(&self) -> Option<u32> {
        let mut tokens = self.arena.parses(self.position()).map(|parse| {
            let mut only = None;
            if !matches!(self.grammar.node(parse.node), Node::Special { negated: true, .. }) {
                self.grammar.each_token_of(parse.node, self.vocabulary, &mut |tokens| {
                    let is_alone = only.is_none() && tokens.start() == tokens.end();
                    only = Some(is_alone.then_some(*tokens.start()));
                });
            }
            only.flatten()
        });
        let first = tokens.next()??;
        tokens.all(|token| token == Some(first)).then_some(first)
    }

    /// The first place in the forced text at which a token can start that runs past its end.
    fn first_crossing(&mut self, text: &[u8]) -> Result<usize, Full> {
        for at in 0..text.len() {
            let rest = text.get(at..).unwrap_or_default();
            for group in 0..=group::IRREGULAR {
                let mut walk = self.vocabulary.walk_from(group, rest);
                while let Some(tail) = walk.next().and_then(|it| it.bytes.strip_prefix(rest)) {
                    let (end, _) = self.read(text)?;
                    match self.read_on(end, tail)? {
                        (DEAD, taken) => walk.skip_past(rest.len() + taken),
                        (_, 0) => {}
                        _ => return Ok(at),
                    }
                }
            }
        }
        Ok(text.len())
    }
}
