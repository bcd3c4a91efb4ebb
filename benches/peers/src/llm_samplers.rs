//! The llm-samplers crate, taking its top-k shortcut wherever that leaves the result unchanged.

use anyhow::{Context, Result, bail};
use harness::{Row, Subject};
use llm_samplers::prelude::*;
use rand::{SeedableRng, rngs::StdRng};

use crate::{PENALTY, PENALTY_WINDOW, SEED, TOP_K};

pub struct LlmSamplers {
    name: String,
    chain: SamplerChain,
    resources: SimpleSamplerResources,
    /// How many of the best logits the chain can need. Without this it sorts the whole row.
    shortlist: Option<usize>,
}

impl LlmSamplers {
    pub fn new(name: &str) -> Result<Self> {
        Self::with_history(name, &[])
    }

    fn with_history(name: &str, history: &[u32]) -> Result<Self> {
        let mut tokens = Vec::with_capacity(history.len() + 1);
        tokens.extend(history);
        let rng = Box::new(StdRng::seed_from_u64(SEED));
        let shortlist = match name {
            "greedy" => Some(1),
            "default" => Some(TOP_K),
            // Each penalised token can let one more into the top k.
            "default_pen" => Some(TOP_K + history.len().min(PENALTY_WINDOW)),
            _ => None,
        };
        Ok(Self {
            name: name.to_owned(),
            chain: chain_named(name)?,
            resources: SimpleSamplerResources::new(Some(rng), Some(tokens)),
            shortlist,
        })
    }
}

fn chain_named(name: &str) -> Result<SamplerChain> {
    let start = SamplerChain::new();
    let (top_p, min_p) = (SampleTopP::new(0.95, 1), SampleMinP::new(0.05, 1));
    let draw = |chain| chain + SampleTemperature::new(0.8) + SampleRandDistrib::new();
    let default = |chain| draw(chain + SampleTopK::new(TOP_K, 1) + top_p + min_p);
    Ok(match name {
        "greedy" => start + SampleGreedy::new(),
        "default" => default(start),
        "default_pen" => default(start + SampleRepetition::new(PENALTY, PENALTY_WINDOW)),
        "top_p" => draw(start + top_p),
        "min_p" => draw(start + min_p),
        "temp" => draw(start),
        "typical" => start + SampleLocallyTypical::new(0.9, 1) + SampleRandDistrib::new(),
        "mirostat2" => start + SampleMirostat2::new(5.0, 0.1),
        _ => bail!("llm-samplers has no chain `{name}`"),
    })
}

impl Subject for LlmSamplers {
    fn prepare(&mut self, row: &Row) -> Result<()> {
        *self = Self::with_history(&self.name, &row.history)?;
        Ok(())
    }

    fn step(&mut self, row: &Row) -> Result<u32> {
        let values = row.logits.iter().copied();
        let mut logits = match self.shortlist {
            Some(count) => Logits::try_from_iter_top_k(values, count),
            None => Logits::try_from_iter(values),
        }?;
        let token = self.chain.sample_token(&mut self.resources, &mut logits)?;
        let token = token.context("the chain chose no token")?;
        self.resources.with_last_tokens_mut(&mut |tokens| tokens.push(token))?;
        Ok(token)
    }
}
