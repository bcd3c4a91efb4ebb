//! Reads chains in the JSON notation of the conformance cases.

use picosampler::{Chain, Error, Sampler};
use serde_json::Value;

/// A chain, with a list for each of its `logit_bias` and `dry` stages.
#[derive(Default)]
pub struct Setup {
    pub chain: Chain,
    pub biases: Vec<Vec<(u32, f32)>>,
    pub breakers: Vec<Vec<Vec<u32>>>,
}

impl Setup {
    pub fn parse(stages: &Value) -> Result<Self, String> {
        let mut setup = Self::default();
        for stage in array(stages)? {
            setup.push(stage).map_err(|cause| format!("stage {}: {cause}", stage["stage"]))?;
        }
        Ok(setup)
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

    fn push(&mut self, stage: &Value) -> Result<(), String> {
        let real = |key: &str| number(&stage[key]).map_err(|cause| format!("{key}: {cause}"));
        let whole = |key: &str| count(&stage[key]).map_err(|cause| format!("{key}: {cause}"));
        let chain = self.chain;
        self.chain = match stage["stage"].as_str().unwrap_or_default() {
            "logit_bias" => {
                let entry = |entry: &Value| Ok((token(&entry[0])?, number(&entry[1])?));
                self.biases.push(list(&stage["bias"], entry)?);
                chain.logit_bias()
            }
            "softcap" => chain.softcap(real("cap")?),
            "penalties" => chain.penalties(
                whole("last_n")?,
                real("repeat")?,
                real("frequency")?,
                real("presence")?,
            ),
            "dry" => {
                self.breakers.push(list(&stage["breakers"], |breaker| list(breaker, token))?);
                chain.dry(
                    real("multiplier")?,
                    real("base")?,
                    whole("allowed_length")?,
                    whole("last_n")?,
                )
            }
            "no_repeat_ngram" if stage["last_n"].is_null() => chain.no_repeat_ngram(whole("n")?),
            "no_repeat_ngram" => chain.no_repeat_ngram(whole("n")?).last_n(whole("last_n")?),
            "top_n_sigma" => chain.top_n_sigma(real("n")?),
            "top_k" => chain.top_k(whole("k")?),
            "tail_free" => chain.tail_free(real("z")?),
            "typical" => chain.typical(real("p")?),
            "top_p" => chain.top_p(real("p")?),
            "min_p" => chain.min_p(real("p")?),
            "top_a" => chain.top_a(real("a")?),
            "epsilon" => chain.epsilon(real("epsilon")?),
            "eta" => chain.eta(real("epsilon")?),
            "xtc" => chain.xtc(real("probability")?, real("threshold")?),
            "temperature" => chain.temperature(real("t")?),
            "dynamic_temperature" => {
                chain.dynamic_temperature(real("t")?, real("delta")?, real("exponent")?)
            }
            "greedy" => chain.greedy(),
            "dist" => chain.dist(),
            "gumbel" => chain.gumbel(),
            "mirostat" => chain.mirostat(real("tau")?, real("eta")?, whole("m")?),
            "mirostat_v2" => chain.mirostat_v2(real("tau")?, real("eta")?),
            "adaptive_p" => chain.adaptive_p(real("target")?, real("decay")?),
            _ => return Err("there is no such stage".into()),
        };
        if !stage["min_keep"].is_null() {
            self.chain = self.chain.min_keep(whole("min_keep")?);
        }
        Ok(())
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

/// A count, where below zero is off like zero and `"all"` is the whole history.
fn count(value: &Value) -> Result<u32, String> {
    match value.as_f64() {
        Some(count) if count.fract() == 0.0 => Ok((count as u32).min(Chain::WHOLE_HISTORY - 1)),
        None if value == "all" => Ok(Chain::WHOLE_HISTORY),
        _ => Err(format!("expected a whole number, not {value}")),
    }
}

/// An id. One that no `u32` holds becomes another that is outside every vocabulary.
pub fn token(value: &Value) -> Result<u32, String> {
    let id = value.as_i64().ok_or_else(|| format!("expected a token id, not {value}"))?;
    Ok(u32::try_from(id).unwrap_or(u32::MAX))
}
