//! Stages as names and values, to print and to exchange.

#[cfg(feature = "serde")]
mod decode;
#[cfg(feature = "serde")]
pub(crate) mod encode;

use core::fmt;

use crate::chain::Chain;
use crate::stage::{Field, Kind, Stage};

/// A parameter's value, as people write it.
enum Value {
    Real(f32),
    Count(u32),
    WholeHistory,
}

impl Value {
    fn new(field: &Field, word: u32) -> Self {
        match field.kind {
            kind if kind.is_real() => Self::Real(f32::from_bits(word)),
            Kind::Window if word == Chain::WHOLE_HISTORY => Self::WholeHistory,
            _ => Self::Count(word),
        }
    }
}

/// For people, such as `top_k 40` or `xtc probability=0.5 threshold=0.1`.
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.values().filter(|&(field, word)| field.kind != Kind::MinKeep || word != 0);
        let is_alone = shown.clone().count() == 1;
        f.write_str(self.name())?;
        for (field, word) in shown {
            if is_alone { f.write_str(" ") } else { write!(f, " {}=", field.name) }?;
            match Value::new(field, word) {
                Value::Real(real) => write!(f, "{real:?}"),
                Value::Count(count) => write!(f, "{count}"),
                Value::WholeHistory => f.write_str("all"),
            }?;
        }
        Ok(())
    }
}
