//! How far the text has come, however few of its tokens the history holds.

/// What `prompt` and `thought` are when there is none, also in saved state.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// Tokens accepted since the last reset, the forgotten ones included.
    pub accepted: u64,
    /// The low bits of that count at the prompt's end.
    prompt: u32,
    /// The tokens of the open block of reasoning.
    thought: u32,
}

impl Progress {
    /// Not a constant, which would lie in a section that a C archive shares among all its calls.
    #[inline]
    pub const fn start() -> Self {
        Self { accepted: 0, prompt: NONE, thought: NONE }
    }

    /// `accepted`, as far as a stage's values can count.
    pub fn length(&self) -> u32 {
        self.accepted.try_into().unwrap_or(u32::MAX)
    }

    pub fn prompt(&self) -> Option<u32> {
        (self.prompt != NONE).then_some(self.prompt)
    }

    pub fn set_prompt(&mut self, length: Option<u32>) {
        self.prompt = length.unwrap_or(NONE);
    }

    pub fn new_tokens(&self) -> Option<u32> {
        self.prompt().map(|prompt| (self.accepted as u32).wrapping_sub(prompt))
    }

    pub fn thought(&self) -> Option<u32> {
        (self.thought != NONE).then_some(self.thought)
    }

    pub fn set_thought(&mut self, tokens: Option<u32>) {
        self.thought = tokens.map_or(NONE, |tokens| tokens.min(NONE - 1));
    }
}
