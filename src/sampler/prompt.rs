//! The prompt's end, and what is counted from it.

use super::engine::{Engine, Storage};
use super::{Memory, Sampler};
use crate::lists::Lists;
use crate::stage::reasoning::OPENING;
use crate::stage::{HAS_LATER_STAGES, Stage};

/// The prompt's end.
impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize, M: Memory>
    Sampler<CANDIDATES, HISTORY, LISTS, M>
{
    /// Marks the tokens accepted so far as the prompt, and all later ones as new. A stage that counts
    /// new tokens refuses to run before this. Call it again for each turn of a chat.
    ///
    /// [`Self::reset`] removes the mark, and so does [catching up](Self::catch_up) with a text that
    /// ends before it.
    ///
    /// ```
    /// use picosampler::{Chain, List, Sampler};
    ///
    /// let mut sampler: Sampler = Sampler::new(Chain::new().min_new_tokens(1).greedy(), 0)?;
    /// sampler.set_tokens(List::EndTokens, &[0])?;
    /// sampler.accept_all(&[2, 2])?;
    /// sampler.end_prompt();
    /// let wants_to_end = [9.0, 1.0, 0.0];
    /// assert_eq!(sampler.sample(&wants_to_end)?, 1);
    /// sampler.accept(1)?;
    /// assert_eq!(sampler.sample(&wants_to_end)?, 0);
    /// # Ok::<(), picosampler::Error>(())
    /// ```
    pub fn end_prompt(&mut self) {
        self.progress.set_prompt(Some(self.progress.accepted as u32));
        self.engine().retrace(None);
    }

    /// How many tokens follow the [prompt's end](Self::end_prompt), if that is marked.
    pub fn new_tokens(&self) -> Option<u32> {
        self.progress.new_tokens()
    }

    /// How many more tokens the chain's `max_length` and `max_new_tokens` allow, if it has one. Stop
    /// at 0: the sampler itself goes on.
    pub fn tokens_left(&self) -> Option<u32> {
        let left = |stage: &Stage| match *stage {
            Stage::MaxLength { n: n @ 1.. } => Some(n.saturating_sub(self.progress.length())),
            Stage::MaxNewTokens { n: n @ 1.. } => {
                Some(n.saturating_sub(self.new_tokens().unwrap_or(0)))
            }
            _ => None,
        };
        self.chain().stages().filter_map(left).min()
    }

    /// Whether `token` is the one just proposed, by a chain that can force one.
    #[cfg(feature = "grammar")]
    pub(crate) fn may_have_forced(&self, token: u32) -> bool {
        self.core.proposal.is_some_and(|(proposed, _)| proposed == token)
            && self.chain().stages().any(Stage::forces)
    }

    /// Uses up the [reasoning budget](crate::Chain::reasoning_budget) now, as for an "answer now"
    /// button. Returns false if the chain has none or the model is not reasoning.
    pub fn end_reasoning(&mut self) -> bool {
        let budget = self.chain().stages().find_map(|stage| match *stage {
            Stage::ReasoningBudget { n } if stage.acts() => Some(n),
            _ => None,
        });
        let (Some(budget), Some(thought)) = (budget, self.progress.thought()) else { return false };
        self.progress.set_thought(Some(thought.max(budget)));
        true
    }
}

impl Engine<'_> {
    /// Counts the open block of reasoning anew, from the whole text or else from the history, unless
    /// that lacks some of the new tokens.
    pub(super) fn retrace(&mut self, transcript: Option<&[u32]>) {
        let Storage { history, lists, .. } = &mut self.storage;
        let text = transcript.unwrap_or(history.recent);
        let new_tokens = history.progress.new_tokens().unwrap_or(0) as usize;
        if HAS_LATER_STAGES
            && let (Some(follow), Some(prompt)) =
                (self.core.follow, text.len().checked_sub(new_tokens))
            && let Some((earlier, examined)) = text.split_at_checked(prompt.saturating_sub(OPENING))
        {
            history.progress.set_thought(None);
            follow(history.progress, Lists(lists), earlier, examined);
        }
    }
}
