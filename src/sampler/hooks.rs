//! Changes of the text that custom stages are told of.

use super::{Memory, Sampler};
use crate::candidates::CustomStage;
use crate::error::Error;

/// Custom stages that keep state. A call that fails tells them nothing.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// [`Self::accept_all`], and then each stage's [`accept`](CustomStage::accept) for each token.
    ///
    /// # Errors
    ///
    /// As [`Self::accept_all`].
    pub fn accept_with(
        &mut self,
        tokens: &[u32],
        stages: &[&dyn CustomStage],
    ) -> Result<(), Error> {
        self.accept_all(tokens).map(|()| self.tell(tokens, stages))
    }

    /// [`Self::catch_up`]. The stages are told of the tokens that the text has gained. If it was cut
    /// back or differs, they are [reset](CustomStage::reset) and told of all.
    ///
    /// # Errors
    ///
    /// As [`Self::catch_up`].
    pub fn catch_up_with(
        &mut self,
        transcript: &[u32],
        stages: &[&dyn CustomStage],
    ) -> Result<(), Error> {
        let gained = self.engine().storage.history.rest_of(transcript);
        self.catch_up(transcript)?;
        if gained.is_none() {
            stages.iter().for_each(|stage| stage.reset());
        }
        self.tell(gained.unwrap_or(transcript), stages);
        Ok(())
    }

    /// [`Self::reset`], and then each stage's [`reset`](CustomStage::reset).
    pub fn reset_with(&mut self, stages: &[&dyn CustomStage]) {
        self.reset();
        stages.iter().for_each(|stage| stage.reset());
    }

    /// `tokens` are the text's last.
    pub(crate) fn tell(&self, tokens: &[u32], stages: &[&dyn CustomStage]) {
        let first_new = tokens.len().saturating_sub(self.new_tokens().unwrap_or(0) as usize);
        for (at, &token) in tokens.iter().enumerate() {
            stages.iter().for_each(|stage| stage.accept(token, at >= first_new));
        }
    }
}
