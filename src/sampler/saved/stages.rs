//! A stage as saved: its code, then its builder's arguments.

use super::words::{Reader, Writer};
use crate::chain::Chain;
use crate::stage::{Stage, with_stages};

/// The most words of one stage.
pub(super) const MOST_WORDS: usize = 5;

macro_rules! codes {
    ($($code:literal $variant:ident $builder:ident($($field:ident),*) $($setter:ident)?;)*) => {
        pub(super) fn write(stage: &Stage, out: &mut Writer<'_>) {
            match *stage {
                $(Stage::$variant { $($field,)* $($setter)? } => {
                    out.put::<u32>($code);
                    $(out.put($field);)*
                    $(out.put($setter);)?
                })*
            }
        }

        /// Adds the next stage to `chain`, in place: a builder would copy the chain.
        #[allow(clippy::indexing_slicing, clippy::let_and_return, reason = "at compile time")]
        pub(super) fn read(chain: &mut Chain, words: &mut Reader<'_>) -> Option<()> {
            let (stage, run) = match words.word::<u32>()? {
                $($code => (
                    Stage::$variant { $($field: words.word()?,)* $($setter: words.word()?)? },
                    const { Chain::new().$builder($({ let $field = 0 as _; $field }),*).slots()[0].run },
                ),)*
                _ => return None,
            };
            chain.push(stage, run);
            Some(())
        }
    };
}

with_stages!(codes);
