//! Fits a grammar's table and its matcher into one stretch of memory.

use picosampler::grammar::{Cause, Compiler, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;

use crate::Error;

/// The most bytes that a matcher uses, and one for alignment.
const LARGEST_MATCHER: usize = 2 * u16::MAX as usize + 1;

/// More memory than this is of no use to the grammar `text`.
pub const fn ample_memory(text: &str) -> usize {
    Grammar::storage_bound(text.len()) + LARGEST_MATCHER
}

/// The compiler works in all of `memory`. The matcher then gets what the table leaves.
#[inline(never)]
pub fn matcher<'m, E>(
    text: &str,
    vocabulary: Vocabulary<'static>,
    memory: &'m mut [u8],
) -> Result<Matcher<'m, &'m mut [u16]>, Error<'static, E>> {
    let table_len = match Compiler::new().vocabulary(vocabulary).compile(text, memory) {
        Ok(grammar) => grammar.as_bytes().len(),
        Err(error) if error.cause == Cause::StorageFull => return Err(Error::GrammarTooLarge),
        Err(error) => return Err(Error::Grammar(error)),
    };
    let (table, rest) = memory.split_at_mut(table_len);
    let (_, words, _) = bytemuck::pod_align_to_mut(rest);
    Matcher::new(Grammar::from_bytes(table)?, vocabulary, words).or(Err(Error::GrammarTooLarge))
}
