//! A constrained sampler's state as bytes: the sampler's, then the matcher's position.

use super::{Constrained, ConstrainedError};
use crate::error::Problem;
use crate::grammar::PositionError::OtherGrammar;
use crate::grammar::matcher::is_position;
use crate::sampler::Memory;

/// Stands in for the position without a grammar, so that one left from an earlier state is not read.
const NO_POSITION: &[u8] = b"psG-";

impl<S, B, const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Constrained<'_, S, B, CANDIDATES, HISTORY, LISTS, M>
where
    S: AsRef<[u16]> + AsMut<[u16]>,
{
    /// How many bytes [`Self::save`] would write now.
    pub fn saved_size(&self) -> usize {
        self.sampler.saved_size()
            + self.matcher.as_ref().map_or(NO_POSITION.len(), |matcher| matcher.saved_size())
    }

    /// [Saves](crate::Sampler::save) the sampler and then the position in the grammar, and returns
    /// the size of both. The grammar and the vocabulary themselves are not saved.
    ///
    /// # Errors
    /// If the buffer is shorter than [`Self::saved_size`]; nothing is then written.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, ConstrainedError> {
        let needed = self.saved_size();
        let saved = buffer.get_mut(..needed).ok_or(Problem::BufferTooSmall { needed }.alone())?;
        let size = self.sampler.save(saved)?;
        let rest = saved.get_mut(size..).unwrap_or_default();
        match &self.matcher {
            Some(matcher) => _ = matcher.save(rest).map_err(ConstrainedError::Position)?,
            None => rest.iter_mut().zip(NO_POSITION).for_each(|(slot, &byte)| *slot = byte),
        }
        Ok(needed)
    }

    /// Takes on a state that was saved under the same grammar, and returns its size.
    ///
    /// # Errors
    /// As [`Sampler::restore`](crate::Sampler::restore) and
    /// [`Matcher::restore`](crate::grammar::Matcher::restore), and if only one of this sampler and
    /// the saved one has a grammar. Neither the sampler nor the grammar has then changed.
    pub fn restore(&mut self, saved: &[u8]) -> Result<usize, ConstrainedError> {
        let Self { sampler, matcher, .. } = self;
        sampler.restore_if(saved, |rest| {
            let position = match matcher {
                Some(_) if rest.starts_with(NO_POSITION) => Err(OtherGrammar),
                Some(matcher) => matcher.restore(rest),
                None if is_position(rest) => Err(OtherGrammar),
                // A bare sampler's state has no marker.
                None => Ok(if rest.starts_with(NO_POSITION) { NO_POSITION.len() } else { 0 }),
            };
            position.map_err(ConstrainedError::Position)
        })
    }
}
