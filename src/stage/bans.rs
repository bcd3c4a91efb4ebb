//! The call's lists of banned tokens, read where they lie.

use crate::MAX_UNSORTED;
use crate::candidates::{Candidates, Context, Op, Operation, arguments};
use crate::error::Problem;
use crate::kernel::Entries;

arguments! {
    struct Bans {
        /// Whether the short lists are sorted too, as the long ones must be.
        are_sorted: bool,
    }
}

/// The operation, if the lists suit the vocabulary and are not all empty.
pub fn check(candidates: &Candidates<'_>) -> Result<Option<Op>, Problem> {
    let (mut are_sorted, mut has_any) = (true, false);
    for tokens in candidates.context().lent.ban_lists() {
        tokens.iter().try_for_each(|&it| Problem::check_token(it, candidates.vocabulary()))?;
        // The slice's own `is_sorted` keeps a panic path unless it is inlined.
        if !tokens.iter().is_sorted() {
            if tokens.len() > MAX_UNSORTED {
                return Err(Problem::Unsorted { len: tokens.len() });
            }
            are_sorted = false;
        }
        has_any |= !tokens.is_empty();
    }
    Ok(has_any.then(|| Bans { are_sorted }.op()))
}

impl Operation for Bans {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        let (Some(&first), Some(&last)) = (entries.ids.first(), entries.ids.last()) else { return };
        for tokens in context.lent.ban_lists() {
            let is_sorted = self.are_sorted || tokens.len() > MAX_UNSORTED;
            let start = if is_sorted { tokens.partition_point(|&token| token < first) } else { 0 };
            for &token in tokens.iter().skip(start).take_while(|&&it| it <= last || !is_sorted) {
                entries.score_mut(token).into_iter().for_each(|score| *score = f32::NEG_INFINITY);
            }
        }
    }
}
