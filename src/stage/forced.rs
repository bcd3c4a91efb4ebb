//! Tokens that are forced by their position.

use super::{List, Outcome, Pass, Stage};
use crate::error::Problem;
use crate::lists::Sequences;
use crate::random::share;

pub fn run_first(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let tokens = pass.list(List::ForcedFirst)?;
    if pass.length() == 1 { pass.force(tokens) } else { Ok(()) }
}

pub fn run_prefix(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let entries = Sequences(pass.list(List::ForcedPrefix)?).filter_map(<[u32]>::split_first);
    let due = entries.filter(|&(&position, _)| position == pass.length()).last();
    due.map_or(Ok(()), |(_, token)| pass.force(token))
}

pub fn run_last(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let left = match *stage {
        Stage::MaxLength { n } => n.saturating_sub(pass.length()),
        Stage::MaxNewTokens { n } => n.saturating_sub(pass.new_tokens()?),
        _ => 0,
    };
    let tokens = pass.list(List::ForcedLast)?;
    if left == 1 { pass.force(tokens) } else { Ok(()) }
}

impl Pass<'_> {
    /// Makes one of `tokens` the step's token, if there are any. A mask may be a grammar, so a token
    /// passes one by only if it is known to have no bytes.
    pub(super) fn force(&mut self, tokens: &[u32]) -> Outcome {
        let Some(&first) = tokens.first() else { return Ok(()) };
        let lent = self.candidates.context().lent;
        let passes = |&token: &u32| {
            lent.texts.is_some_and(|texts| texts.text(token).is_empty()) || lent.allows(token)
        };
        let next = |from| tokens.iter().copied().filter(|&it| it >= from).filter(passes).min();
        let ascending = || core::iter::successors(next(0), |token| next(token + 1));
        let count = if self.is_greedy { 1 } else { ascending().count() as u64 };
        let nth = if count > 1 { share(self.draw(), count).0 as usize } else { 0 };
        let token = ascending().nth(nth).ok_or(Problem::ForcedButMasked { token: first })?;
        self.candidates.force(token);
        self.token = Ok(token);
        Ok(())
    }
}
