//! Stages as names and values, to print and to exchange.

#[cfg(feature = "serde")]
mod decode;
#[cfg(feature = "serde")]
pub(crate) mod encode;

use core::fmt;

use crate::chain::Chain;
use crate::stage::{Stage, with_stages};

const MOST_PARAMETERS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Real(f32),
    Count(u32),
}

impl Value {
    #[cfg(any(feature = "config", feature = "serde"))]
    pub fn bits(self) -> u32 {
        match self {
            Self::Real(real) => real.to_bits(),
            Self::Count(count) => count,
        }
    }

    fn is_whole_history(self, name: &str) -> bool {
        name == "last_n" && self == Self::Count(Chain::WHOLE_HISTORY)
    }
}

impl From<f32> for Value {
    fn from(real: f32) -> Self {
        Self::Real(real)
    }
}

impl From<u32> for Value {
    fn from(count: u32) -> Self {
        Self::Count(count)
    }
}

impl From<u8> for Value {
    fn from(count: u8) -> Self {
        Self::Count(count.into())
    }
}

type Parameters = heapless::Vec<(&'static str, Value), MOST_PARAMETERS>;

macro_rules! parameters {
    ($($code:literal $variant:ident $builder:ident($($field:ident),*) $($setter:ident)?;)*) => {
        impl Stage {
            /// Its builder's arguments in order, then `min_keep` or `last_n` if that is set apart.
            pub(crate) fn parameters(&self) -> Parameters {
                let parameters = match *self {
                    $(Self::$variant { $($field,)* $($setter)? } => Parameters::from_slice(&[
                        $((stringify!($field), $field.into()),)*
                        $((stringify!($setter), $setter.into()))?
                    ]),)*
                };
                parameters.unwrap_or_default()
            }
        }
    };
}

with_stages!(parameters);

/// For people, such as `top_k 40` or `xtc probability=0.5 threshold=0.1`.
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parameters = self.parameters();
        parameters.retain(|&parameter| parameter != ("min_keep", Value::Count(0)));
        f.write_str(self.name())?;
        for &(name, value) in &parameters {
            if parameters.len() == 1 { f.write_str(" ") } else { write!(f, " {name}=") }?;
            match value {
                _ if value.is_whole_history(name) => f.write_str("all"),
                Value::Real(real) => write!(f, "{real:?}"),
                Value::Count(count) => write!(f, "{count}"),
            }?;
        }
        Ok(())
    }
}
