//! Finishes the text within a number of tokens.
//!
//! A token is allowed only if a way to finish is known after it, and short enough. The ways are
//! counted in [`bytes`], which is quick and enough until the end is near, and then in [`tokens`].
//! Both counts add up over a stack, and the first token of a counted way leads to a way that is one
//! shorter. So a text that fits now can never come to a dead end.

mod bytes;
mod tokens;

use super::arena::{Arena, BOTTOM, DEAD, Full, Parse, State};
use super::automaton::Automaton;
use super::cursor::Cursor;
use super::{MatchError, Matcher, Shortage};
use crate::grammar::Grammar;
use crate::grammar::node::RETURN;
use bytes::{Costs, NEVER, Place};

/// A state remembers its count in each [`Unit`].
pub(super) const MEMO_WORDS: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// What a new text may take.
    pub whole: u32,
    pub left: u32,
    /// 1 if the vocabulary has an end token.
    for_the_end: u8,
    /// Through a pointer, so that firmware which sets no limit links none of this.
    can_finish: fn(&mut Automaton<'_>, Cursor, u32) -> Result<bool, Full>,
}

#[derive(Clone, Copy)]
enum Unit {
    Bytes,
    Tokens,
}

impl Grammar<'_> {
    /// The words of a matcher's storage that a [limit](Matcher::set_limit) takes.
    pub fn limit_words(&self) -> usize {
        Costs::words(self)
    }
}

impl<S: AsRef<[u16]> + AsMut<[u16]>> Matcher<'_, S> {
    /// From here on, allows only tokens after which the text can be completed and ended within
    /// this many tokens, the end token included. `None` lifts the limit.
    ///
    /// The limit takes [`Grammar::limit_words`] words of the storage, which for this may be longer
    /// than 65,535. It is saved with the position, and [`reset`](Self::reset) renews it.
    ///
    /// # Errors
    /// [`MatchError::LimitTooSmall`], or if the storage runs out. Nothing has then changed.
    pub fn set_limit(&mut self, tokens: Option<u32>) -> Result<(), MatchError> {
        self.change_limit(tokens.map(|tokens| (tokens, tokens)), |automaton| {
            let Some(&Limit { left, for_the_end, .. }) = automaton.limit else { return Ok(()) };
            let needed = automaton.with_room(automaton.position(), |this, position| {
                Ok(match this.fits_before(Cursor::of(position), 0)? {
                    true => Some(left),
                    false => this.tokens_needed(position)?.map(|it| it + u32::from(for_the_end)),
                })
            });
            match needed {
                Ok(Some(needed)) if needed <= left => Ok(()),
                Ok(needed) => Err(MatchError::LimitTooSmall { needed }),
                Err(Full) => Err(MatchError::storage_full(&automaton.arena.shared())),
            }
        })?
    }

    /// How many tokens the limit has left, the end token included. End tokens use none up.
    pub fn tokens_left(&self) -> Option<u32> {
        self.limit.map(|limit| limit.left)
    }

    /// Runs `work` under another limit, given as the whole and what is left, and keeps that limit
    /// if it succeeds.
    pub(super) fn change_limit<T, E>(
        &mut self,
        counts: Option<(u32, u32)>,
        work: impl FnOnce(&mut Automaton<'_>) -> Result<T, E>,
    ) -> Result<Result<T, E>, MatchError> {
        let before = self.limit;
        let for_the_end = self.vocabulary.end_tokens().next().is_some().into();
        self.install(counts.map(|(whole, left)| Limit { whole, left, for_the_end, can_finish }))?;
        let outcome = self.run(work);
        if outcome.is_err() {
            // The position is the same, so it fits as it did.
            self.install(before)?;
        }
        Ok(outcome)
    }

    /// Divides the storage anew, if the limit comes or goes.
    fn install(&mut self, limit: Option<Limit>) -> Result<(), MatchError> {
        if limit.is_some() != self.limit.is_some() {
            let storage = self.storage.as_mut();
            let full = MatchError::StorageFull { words: storage.len(), cause: Shortage::Limit };
            let taken = limit.map_or(0, |_| self.grammar.limit_words());
            let kept = storage.len().checked_sub(taken).ok_or(full)?;
            let memo = limit.map_or(0, |_| MEMO_WORDS);
            Arena::reshape(storage, &mut self.layout, kept, memo).map_err(|Full| full)?;
            let words = storage.get_mut(kept..).unwrap_or_default();
            if let Some(mut costs) = Costs::over(&self.grammar, &self.vocabulary, words) {
                costs.work_out();
            }
        }
        self.limit = limit;
        Ok(())
    }
}

fn can_finish(automaton: &mut Automaton<'_>, cursor: Cursor, tokens: u32) -> Result<bool, Full> {
    let bytes = match cursor.place() {
        Ok(state) => automaton.count_for(state, Unit::Bytes)?,
        Err(parse) => automaton.count_for_lone(parse, Unit::Bytes)?,
    };
    if u32::from(bytes) <= tokens && automaton.costs().is_some_and(|it| it.are_all_tokens(bytes)) {
        return Ok(true);
    }
    let needed = match cursor.place() {
        Ok(state) => automaton.count_for(state, Unit::Tokens)?,
        Err(parse) if automaton.grammar.is_literal(parse.node) => {
            automaton.count_for_lone(parse, Unit::Tokens)?
        }
        // Its state may know a shorter way than it does, and the answer must be the state's.
        Err(parse) => {
            let state = automaton.expand(parse)?;
            automaton.count_for(state, Unit::Tokens)?
        }
    };
    Ok(needed != NEVER && u32::from(needed) <= tokens)
}

impl Automaton<'_> {
    /// Whether the limit allows a token that leads to `cursor`. No state moves.
    #[inline]
    pub fn fits(&mut self, cursor: Cursor) -> Result<bool, Full> {
        self.fits_before(cursor, 1)
    }

    /// Whether the text can be finished from `cursor`, once `spent` more tokens have led there.
    #[inline]
    pub fn fits_before(&mut self, cursor: Cursor, spent: u32) -> Result<bool, Full> {
        let Some(&Limit { left, for_the_end, can_finish, .. }) = self.limit else {
            return Ok(true);
        };
        let tokens = left.checked_sub(spent + u32::from(for_the_end));
        tokens.map_or(Ok(false), |tokens| can_finish(self, cursor, tokens))
    }

    /// `state` if the limit allows a token that leads there, and otherwise `DEAD`. States may move.
    pub fn if_it_fits(&mut self, state: State) -> Result<State, Full> {
        self.with_room(state, |this, state| {
            Ok(if state != DEAD && this.fits(Cursor::of(state))? { state } else { DEAD })
        })
    }

    /// The least number for which [`can_finish`] holds.
    fn tokens_needed(&mut self, state: State) -> Result<Option<u32>, Full> {
        let tokens = self.count_for(state, Unit::Tokens)?;
        Ok((tokens != NEVER).then_some(tokens.into()))
    }

    fn costs(&mut self) -> Option<Costs<'_>> {
        Costs::over(self.grammar, self.vocabulary, self.limit_words)
    }

    fn count_for(&mut self, state: State, unit: Unit) -> Result<u16, Full> {
        // The memo starts as zero, which stands for the rarest count.
        let mut count = !self.arena.memo(state, unit as usize);
        if count == NEVER {
            self.arena.truncate_draft(0);
            for index in 0..self.arena.parse_count(state) {
                self.descend(self.arena.parse(state, index), 0, unit)?;
            }
            count = self.count_to_the_bottom(unit)?;
            self.arena.set_memo(state, unit as usize, !count);
        }
        Ok(count)
    }

    fn count_for_lone(&mut self, parse: Parse, unit: Unit) -> Result<u16, Full> {
        self.arena.truncate_draft(0);
        self.descend(parse, 0, unit)?;
        self.count_to_the_bottom(unit)
    }

    /// The draft lists frames, each with the least count that reaches it. A frame refers only to
    /// older ones, so taking the newest each time visits none twice.
    fn count_to_the_bottom(&mut self, unit: Unit) -> Result<u16, Full> {
        loop {
            let listed = self.arena.draft().enumerate();
            let Some((index, Parse { count, parent: frame, .. })) =
                listed.min_by_key(|(_, entry)| entry.parent.wrapping_sub(1))
            else {
                return Ok(NEVER);
            };
            if frame == BOTTOM {
                return Ok(count);
            }
            let last = self.arena.draft_len() - 1;
            self.arena.set_drafted(index, self.arena.drafted(last));
            self.arena.truncate_draft(last);
            if let Some((first, _)) = self.arena.split_union(frame) {
                self.descend(Parse::new(RETURN, first), count, unit)?;
            }
            self.descend(self.arena.frame(frame), count, unit)?;
        }
    }

    /// Lists the frame under `parse`, with what the rest of its sequence adds to `count`.
    fn descend(&mut self, parse: Parse, count: u16, unit: Unit) -> Result<(), Full> {
        let place = Place { node: parse.node, count: parse.count };
        let rest = self.costs().map_or(NEVER, |mut costs| match unit {
            Unit::Bytes => costs.bytes_from(place),
            Unit::Tokens => costs.tokens_from(place),
        });
        let entry = Parse { count: count.saturating_add(rest), ..parse };
        let twin = self.arena.draft().enumerate().find(|(_, it)| it.parent == parse.parent);
        match twin {
            None => return self.arena.push_draft(entry),
            Some((index, twin)) if entry.count < twin.count => self.arena.set_drafted(index, entry),
            Some(_) => {}
        }
        Ok(())
    }
}
