//! `Serialize` for stages and chains.

use serde_core::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::{Parameters, Value, with_stages};
use crate::chain::Chain;
use crate::stage::Stage;

macro_rules! code {
    ($($code:literal $variant:ident $builder:ident $fields:tt $($setter:ident)?;)*) => {
        fn code(stage: &Stage) -> u32 {
            match stage { $(Stage::$variant { .. } => $code,)* }
        }
    };
}

with_stages!(code);

/// A list of stages. `docs/settings.md` has the notation.
impl Serialize for Chain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_building().map_err(S::Error::custom)?;
        serializer.collect_seq(self.stages())
    }
}

/// Such as `{"stage": "top_k", "k": 40}`; in a compact format, a list of 32-bit words.
impl Serialize for Stage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            let mut map = serializer.serialize_map(Some(1 + written(self).len()))?;
            entries(self, &mut map)?;
            return map.end();
        }
        let parameters = self.parameters();
        let mut words = serializer.serialize_seq(Some(1 + parameters.len()))?;
        words.serialize_element(&code(self))?;
        parameters.iter().try_for_each(|(_, value)| words.serialize_element(&value.bits()))?;
        words.end()
    }
}

/// `no_repeat_ngram` has a window only if it is not the whole history.
fn written(stage: &Stage) -> Parameters {
    let mut parameters = stage.parameters();
    if matches!(stage, Stage::NoRepeatNgram { .. }) {
        parameters.retain(|(name, value)| !value.is_whole_history(name));
    }
    parameters
}

pub(crate) fn entries<M: SerializeMap>(stage: &Stage, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("stage", stage.name())?;
    written(stage).into_iter().try_for_each(|(name, value)| match value {
        _ if value.is_whole_history(name) => map.serialize_entry(name, "all"),
        Value::Real(real) => map.serialize_entry(name, &Real(real)),
        Value::Count(count) => map.serialize_entry(name, &count),
    })
}

/// A number, or a string for what JSON has no number for.
pub(crate) struct Real(pub f32);

impl Serialize for Real {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f32::INFINITY => serializer.serialize_str("inf"),
            f32::NEG_INFINITY => serializer.serialize_str("-inf"),
            real if real.is_nan() => serializer.serialize_str("nan"),
            real => serializer.serialize_f32(real),
        }
    }
}
