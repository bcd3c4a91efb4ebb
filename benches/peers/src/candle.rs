//! candle's `LogitsProcessor`. It has no min-p, and applies the temperature first.

use anyhow::{Result, bail};
use candle_core::{Device, Tensor};
use candle_transformers::{
    generation::{LogitsProcessor, Sampling},
    utils::apply_repeat_penalty,
};
use harness::{Row, Subject};

use crate::{PENALTY, PENALTY_WINDOW, SEED, TOP_K};

pub struct Candle {
    sampling: Sampling,
    penalised: bool,
    processor: LogitsProcessor,
    logits: Tensor,
}

impl Candle {
    pub fn new(chain: &str) -> Result<Self> {
        let (k, p, temperature) = (TOP_K, 0.95, 0.8);
        let sampling = match chain {
            "greedy" => Sampling::ArgMax,
            "default" | "default_pen" => Sampling::TopKThenTopP { k, p, temperature },
            "top_p" => Sampling::TopP { p, temperature },
            "temp" => Sampling::All { temperature },
            _ => bail!("candle has no chain `{chain}`"),
        };
        Ok(Self {
            processor: LogitsProcessor::from_sampling(SEED, sampling.clone()),
            sampling,
            penalised: chain == "default_pen",
            logits: Tensor::new(0f32, &Device::Cpu)?,
        })
    }
}

impl Subject for Candle {
    fn prepare(&mut self, row: &Row) -> Result<()> {
        self.processor = LogitsProcessor::from_sampling(SEED, self.sampling.clone());
        // Untimed, because a candle model's output is a tensor already.
        self.logits = Tensor::new(row.logits.as_slice(), &Device::Cpu)?;
        Ok(())
    }

    fn step(&mut self, row: &Row) -> Result<u32> {
        if self.penalised {
            let recent = &row.history[row.history.len().saturating_sub(PENALTY_WINDOW)..];
            let logits = apply_repeat_penalty(&self.logits, PENALTY, recent)?;
            return Ok(self.processor.sample(&logits)?);
        }
        Ok(self.processor.sample(&self.logits)?)
    }
}
