//! `Serialize` for stages and chains.

use serde_core::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Value;
use crate::chain::Chain;
use crate::stage::{Field, Stage};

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
            let mut map = serializer.serialize_map(Some(1 + written(self).count()))?;
            entries(self, &mut map)?;
            return map.end();
        }
        let mut words = serializer.serialize_seq(Some(1 + self.values().len()))?;
        words.serialize_element(&self.code())?;
        self.values().try_for_each(|(_, word)| words.serialize_element(&word))?;
        words.end()
    }
}

/// A window that is set apart is written only if it is not the whole history.
fn written(stage: &Stage) -> impl Iterator<Item = (&'static Field, Value)> {
    let values = stage.values().map(|(field, word)| (field, Value::new(field, word)));
    values.filter(|(field, value)| !(field.is_set_apart && matches!(value, Value::WholeHistory)))
}

pub(crate) fn entries<M: SerializeMap>(stage: &Stage, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("stage", stage.name())?;
    written(stage).try_for_each(|(field, value)| match value {
        Value::Real(real) => map.serialize_entry(field.name, &Real(real)),
        Value::Count(count) => map.serialize_entry(field.name, &count),
        Value::WholeHistory => map.serialize_entry(field.name, "all"),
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
