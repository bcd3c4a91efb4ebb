//! Reads chains in the JSON notation of the conformance cases.

use picosampler::{Chain, Error, Sampler};
use serde_json::Value;

/// A chain, with a list for each of its `logit_bias` and `dry` stages.
pub struct Setup {
    pub chain: Chain,
    pub biases: Vec<Vec<(u32, f32)>>,
    pub breakers: Vec<Vec<Vec<u32>>>,
}

impl Setup {
    /// Takes the lists out, and leaves the rest to the chain's own decoding. The inner error is why
    /// that refused it.
    pub fn parse(stages: &Value) -> Result<serde_json::Result<Self>, String> {
        let (mut stages, mut biases, mut breakers) = (array(stages)?.to_vec(), vec![], vec![]);
        for stage in stages.iter_mut().filter_map(Value::as_object_mut) {
            let name = stage.get("stage").cloned().unwrap_or_default();
            if name == "logit_bias" {
                let entry = |entry: &Value| Ok((token(&entry[0])?, number(&entry[1])?));
                biases.push(list(&stage.remove("bias").unwrap_or_default(), entry)?);
            } else if name == "dry" {
                let given = stage.remove("breakers").unwrap_or_default();
                breakers.push(list(&given, |breaker| list(breaker, token))?);
            }
        }
        Ok(serde_json::from_value(stages.into()).map(|chain| Self { chain, biases, breakers }))
    }

    pub fn sampler<const C: usize, const H: usize, const L: usize>(
        &self,
        seed: u64,
    ) -> Result<Sampler<C, H, L>, Error> {
        let mut sampler = Sampler::new(self.chain, seed)?;
        for (nth, bias) in self.biases.iter().enumerate() {
            sampler.set_nth_bias(nth, bias)?;
        }
        for (nth, breakers) in self.breakers.iter().enumerate() {
            sampler
                .set_nth_breakers(nth, &breakers.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        }
        Ok(sampler)
    }
}

fn array(value: &Value) -> Result<&[Value], String> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| format!("expected a list, not {value}"))
}

/// Reads each item of a list; a missing list is empty.
pub fn list<T>(
    value: &Value,
    item: impl FnMut(&Value) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    if value.is_null() { Ok(Vec::new()) } else { array(value)?.iter().map(item).collect() }
}

/// A number, or `"nan"`, `"inf"` or `"-inf"`.
pub fn number(value: &Value) -> Result<f32, String> {
    let parsed =
        value.as_f64().map(|number| number as f32).or_else(|| value.as_str()?.parse().ok());
    parsed.ok_or_else(|| format!("expected a number, not {value}"))
}

/// An id. One that no `u32` holds becomes another that is outside every vocabulary.
pub fn token(value: &Value) -> Result<u32, String> {
    let id = value.as_i64().ok_or_else(|| format!("expected a token id, not {value}"))?;
    Ok(u32::try_from(id).unwrap_or(u32::MAX))
}
