//! The lists that a sampler holds for its stages.

use core::iter::once;

use super::{Memory, Sampler};
use crate::chain::Chain;
use crate::error::{Error, Problem};
use crate::lists;
use crate::machine::{FORCING, PRELUDE};
use crate::name::Name;
use crate::stage::{HAS_LATER_STAGES, Kind, List, STAGES, reasoning};

fn require(is_of_its_kind: bool) -> Result<(), Error> {
    if is_of_its_kind { Ok(()) } else { Err(Problem::BadList.alone()) }
}

/// The lists.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Replaces the list of (token, value) that is added to the logits at each step. A token's
    /// entries add up; −∞ bans it, and +∞ forces it. [`Chain::logit_bias`] says where it acts.
    ///
    /// # Errors
    ///
    /// If a value is NaN, an id is too large, or the lists do not fit in `LISTS` words.
    pub fn set_bias(&mut self, bias: &[(u32, f32)]) -> Result<(), Error> {
        self.set_nth_bias(0, bias)
    }

    /// [`Self::set_bias`] for the chain's `nth` `logit_bias` stage, counting from 0.
    ///
    /// # Errors
    ///
    /// As [`Self::set_bias`], and if `nth` is above 0, the chain has no such stage and the
    /// list is not empty.
    pub fn set_nth_bias(&mut self, nth: usize, bias: &[(u32, f32)]) -> Result<(), Error> {
        self.set_nth_bias_from(nth, |add| bias.iter().copied().for_each(add))
    }

    /// [`Self::set_nth_bias`] for a list that is not in memory. `list` is called a few times, and
    /// must give its argument the same entries each time.
    ///
    /// # Errors
    ///
    /// As [`Self::set_nth_bias`].
    pub fn set_nth_bias_from(
        &mut self,
        nth: usize,
        list: impl Fn(&mut dyn FnMut((u32, f32))),
    ) -> Result<(), Error> {
        self.list_number(nth, Name::LogitBias, |each| list(&mut |_| each()))
            .and_then(|nth| lists::set_bias(self.memory.slices().lists, nth, &list))
            .map_err(|problem| problem.of(Name::LogitBias))?;
        self.core.prelude.get_or_insert(&PRELUDE);
        Ok(())
    }

    /// Replaces the token sequences over which no repeat reaches, for the first `dry` stage.
    ///
    /// # Errors
    ///
    /// If the lists do not fit in `LISTS` words.
    pub fn set_breakers(&mut self, breakers: &[&[u32]]) -> Result<(), Error> {
        self.set_nth_breakers(0, breakers)
    }

    /// [`Self::set_breakers`] for the chain's `nth` `dry` stage, counting from 0.
    ///
    /// # Errors
    ///
    /// As [`Self::set_breakers`], and if `nth` is above 0, the chain has no such stage and the
    /// list is not empty.
    pub fn set_nth_breakers(&mut self, nth: usize, breakers: &[&[u32]]) -> Result<(), Error> {
        self.set_nth_breakers_from(nth, |add| breakers.iter().copied().for_each(add))
    }

    /// [`Self::set_nth_breakers`] for a list that is not in memory. `list` is called a few times,
    /// and must give its argument the same breakers each time.
    ///
    /// # Errors
    ///
    /// As [`Self::set_nth_breakers`].
    pub fn set_nth_breakers_from(
        &mut self,
        nth: usize,
        list: impl Fn(&mut dyn FnMut(&[u32])),
    ) -> Result<(), Error> {
        self.list_number(nth, Name::Dry, |each| list(&mut |_| each()))
            .and_then(|nth| lists::set_breakers(self.memory.slices().lists, nth, &list))
            .map_err(|problem| problem.of(Name::Dry))
    }

    /// Replaces a list of tokens, such as [`List::EndTokens`].
    ///
    /// # Errors
    ///
    /// If the list is of another kind, an id is too large, or the lists do not fit in `LISTS` words.
    #[inline]
    pub fn set_tokens(&mut self, list: List, tokens: &[u32]) -> Result<(), Error> {
        require(list.kind() == Kind::Tokens)?;
        self.set_list((list, 0), tokens.iter().copied())
    }

    /// Replaces a list of sequences, such as [`List::BannedSequences`].
    ///
    /// # Errors
    ///
    /// As [`Self::set_tokens`], and if a sequence is empty.
    #[inline]
    pub fn set_sequences(&mut self, list: List, sequences: &[&[u32]]) -> Result<(), Error> {
        require(matches!(list.kind(), Kind::Sequences | Kind::Positions | Kind::Breakers))?;
        let words = sequences.iter().flat_map(|it| once(it.len() as u32).chain(it.iter().copied()));
        self.set_list((list, 0), words)
    }

    /// Replaces the entries of [`Chain::sequence_bias`].
    ///
    /// # Errors
    ///
    /// As [`Self::set_sequences`], and if a value is NaN.
    pub fn set_sequence_bias(&mut self, entries: &[(&[u32], f32)]) -> Result<(), Error> {
        let words = entries.iter().flat_map(|(tokens, value)| {
            once(tokens.len() as u32 + 1).chain(tokens.iter().copied()).chain([value.to_bits()])
        });
        self.set_list((List::SequenceBias, 0), words)
    }

    /// Replaces the texts of [`Chain::banned_phrases`].
    ///
    /// # Errors
    ///
    /// If one is empty, or the lists do not fit in `LISTS` words. Each byte takes a word.
    pub fn set_banned_phrases(&mut self, phrases: &[&str]) -> Result<(), Error> {
        let words =
            phrases.iter().flat_map(|it| once(it.len() as u32).chain(it.bytes().map(u32::from)));
        self.set_list((List::BannedPhrases, 0), words)
    }

    /// For this project's own front ends: replaces any list with words as its [`Kind`] describes
    /// them. `nth` is 0, unless the list [is numbered](List::is_numbered).
    #[doc(hidden)]
    pub fn set_list_words(&mut self, list: List, nth: usize, words: &[u32]) -> Result<(), Error> {
        require(nth < if list.is_numbered() { Chain::MAX_STAGES } else { 1 })?;
        self.set_list((list, nth as u8), words.iter().copied())
    }

    /// [`Self::set_list_words`] for a first list that is not in memory.
    #[doc(hidden)]
    pub fn set_list_from(
        &mut self,
        list: List,
        words: impl Iterator<Item = u32> + Clone,
    ) -> Result<(), Error> {
        self.set_list((list, 0), words)
    }

    /// For this project's own tests: gives the chain's stages the examples of their lists, where
    /// they have one.
    #[doc(hidden)]
    pub fn set_example_lists(&mut self) -> Result<(), Error> {
        for row in STAGES {
            let is_wanted = self.chain().stages().any(|stage| stage.name() == row.name());
            for parameter in row.lists.iter().filter(|_| is_wanted) {
                if let (Some(list), words @ [_, ..]) = (parameter.list, parameter.example_words) {
                    self.set_list_words(list, 0, words)?;
                }
            }
        }
        Ok(())
    }

    /// Inlined, so that firmware links the code to force, or to follow tags, only with their lists.
    #[inline(always)]
    fn set_list(
        &mut self,
        name: (List, u8),
        words: impl Iterator<Item = u32> + Clone,
    ) -> Result<(), Error> {
        let is_empty = words.clone().next().is_none();
        lists::set(self.memory.slices().lists, name, words).map_err(Problem::alone)?;
        match name.0 {
            _ if is_empty => {}
            List::Bias => _ = self.core.prelude.get_or_insert(&PRELUDE),
            list if list.is_for_forcing() => self.core.prelude = Some(&FORCING),
            _ => {}
        }
        if HAS_LATER_STAGES && name.0 == List::ReasoningStart && !is_empty {
            self.core.follow = Some(reasoning::follow);
        }
        if matches!(name.0, List::ReasoningStart | List::ReasoningEnds) {
            self.engine().retrace(None);
        }
        Ok(())
    }

    /// A list outlives its stage when the chain is replaced, so any list can be emptied.
    fn list_number(
        &self,
        nth: usize,
        kind: Name,
        list: impl FnOnce(&mut dyn FnMut()),
    ) -> Result<u8, Problem> {
        let stages = self.chain().stages().filter(|stage| stage.id() == kind).count();
        let mut is_allowed = nth < Chain::MAX_STAGES;
        if nth >= stages.max(1) {
            list(&mut || is_allowed = false);
        }
        if is_allowed { Ok(nth as u8) } else { Err(Problem::NoSuchStage) }
    }
}
