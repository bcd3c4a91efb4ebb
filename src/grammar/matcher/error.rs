//! Why a matcher fails, and what filled its storage.

use core::fmt;

use super::arena::{Arena, FRAME_WORDS, MAX_WORDS};

/// Why a matcher could not answer or move. Its position is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MatchError {
    /// The grammar does not allow this token here, or the vocabulary does not have it.
    Forbidden(u32),
    /// The matcher's storage cannot hold the position, or one that a token leads to.
    #[non_exhaustive]
    StorageFull {
        /// The words of storage that were not enough.
        words: usize,
        /// What filled them.
        cause: Shortage,
    },
    /// No way is known to complete and end the text within the limit.
    #[non_exhaustive]
    LimitTooSmall {
        /// The least limit that would be taken, if any would.
        needed: Option<u32>,
    },
    /// The mask has less than a bit for each token.
    #[non_exhaustive]
    MaskTooShort {
        /// The words that it needs.
        needed: usize,
    },
}

/// What filled a matcher's storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Shortage {
    /// The rules, groups and repetitions that the text has opened and not closed.
    Depth,
    /// The many ways in which the grammar matches the same text.
    Ambiguity,
    /// The alternatives that the grammar offers at this point.
    Alternatives,
    /// What a limit on tokens keeps for each node of the grammar.
    Limit,
}

impl MatchError {
    /// `arena` is as it was left by a second attempt, after the cache was dropped.
    #[cold]
    pub(super) fn storage_full(arena: &Arena<&[u16]>) -> Self {
        /// Members of a union that are compared with its first.
        const NEIGHBOURS: usize = 8;
        // A shared prefix unites different places in the grammar. Only ambiguity unites one place
        // with itself, reached by other ways.
        let is_ambiguous = |&frame: &u16| {
            let node = |member| arena.frame(member).node;
            arena.split_union(frame).is_some_and(|(first, rest)| {
                arena.members(rest).take(NEIGHBOURS).any(|other| node(other) == node(first))
            })
        };
        let (words, frames) = (arena.size(), arena.frames().len());
        let ambiguous = arena.frames().filter(is_ambiguous).count();
        let cause = if 8 * ambiguous > frames && 8 * FRAME_WORDS * frames > words {
            Shortage::Ambiguity
        } else if 2 * FRAME_WORDS * frames > words {
            Shortage::Depth
        } else {
            Shortage::Alternatives
        };
        Self::StorageFull { words, cause }
    }
}

impl fmt::Display for MatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Forbidden(token) => {
                write!(f, "the grammar forbids token {token} here; accept only allowed tokens")
            }
            Self::StorageFull { words, cause } => {
                let (problem, remedy) = match cause {
                    Shortage::Depth => ("the text nests too deeply", "limit the grammar's nesting"),
                    Shortage::Ambiguity => {
                        ("the grammar matches the text in too many ways", "make it less ambiguous")
                    }
                    Shortage::Alternatives => {
                        ("the grammar has too many alternatives here", "start them with literals")
                    }
                    Shortage::Limit => {
                        return write!(f, "add Grammar::limit_words to the matcher's {words} words");
                    }
                };
                match words {
                    MAX_WORDS => write!(f, "{problem}, even for the largest storage; {remedy}"),
                    _ => write!(f, "{problem}; raise the matcher's storage above {words} words"),
                }
            }
            Self::LimitTooSmall { needed: Some(needed) } => {
                write!(f, "the text cannot be finished in so few tokens; raise the limit to {needed}")
            }
            Self::LimitTooSmall { needed: None } => f.write_str(
                "the vocabulary spells no shortest ending of the text; change the grammar or lift the limit",
            ),
            Self::MaskTooShort { needed } => write!(f, "raise the mask to {needed} words"),
        }
    }
}

impl core::error::Error for MatchError {}
