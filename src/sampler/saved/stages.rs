//! A stage as saved: its code, then a word for each of its parameters.

use super::words::{Reader, Writer};
use crate::chain::Chain;
use crate::name::Name;
use crate::stage::{MOST_PARAMETERS, Stage};

/// The most words of one stage.
pub(super) const MOST_WORDS: usize = 1 + MOST_PARAMETERS;

pub(super) fn write(stage: &Stage, out: &mut Writer<'_>) {
    out.put(stage.code());
    stage.values().for_each(|(_, word)| out.put(word));
}

/// Adds the next stage to `chain`, in place: a builder would copy the chain.
pub(super) fn read(chain: &mut Chain, saved: &mut Reader<'_>) -> Option<()> {
    let name = Name::of_code(saved.word()?)?;
    let mut words = [0; MOST_PARAMETERS];
    for (field, word) in name.fields().iter().zip(&mut words) {
        *word = if field.kind.is_real() { saved.word::<f32>()?.to_bits() } else { saved.word()? };
    }
    chain.push(Stage::from_words(name, words)?, name.run());
    Some(())
}
