//! What the tiny model gives the stages that need more than its logits.

use picosampler::config::Config;
use picosampler::grammar::ConstrainedError;
use picosampler::vocabulary::Vocabulary;
use picosampler::{List, Logits, Observer, SecondRow, Stage};
use story::{CANDIDATES, HISTORY, Sampler, Story};
use tiny_model::{LOGIT_SCALE, Model, VOCABULARY, encode};

use crate::command::{Failure, remark};

pub const LISTS: usize = 1 << 16;

pub struct Inputs<'a> {
    vocabulary: Vocabulary<'static>,
    negative_prompt: Option<&'a str>,
    /// For guidance: the model after the negative prompt and the new tokens.
    negative: Option<Model>,
}

impl<'a> Inputs<'a> {
    pub fn new(negative_prompt: Option<&'a str>) -> Self {
        let vocabulary =
            Vocabulary::from_trusted_bytes(story::VOCABULARY_TABLE).expect("a valid table");
        Self { vocabulary, negative_prompt, negative: None }
    }

    /// The settings' sampler with all its lists. The prompt is the input of the encoder's stages.
    pub fn sampler(
        &self,
        config: &Config,
        story: &Story,
    ) -> Result<picosampler::Sampler<CANDIDATES, HISTORY, LISTS>, Failure> {
        let (chain, seed) = (config.chain(), config.seed().unwrap_or(story::DEFAULT_SEED));
        let has = |is_it: fn(&Stage) -> bool| chain.stages().any(is_it);
        let tokens = |text: &str| Vec::from_iter(encode(text.as_bytes()));
        let mut sampler = picosampler::Sampler::new(chain, seed).map_err(Failure::usage)?;
        if has(crate::settings::reads_input) {
            sampler
                .set_tokens(List::EncoderInput, &tokens(story.prompt()))
                .map_err(Failure::usage)?;
        }
        config.set_text_lists(&mut sampler, self.vocabulary).map_err(Failure::usage)?;
        if has(|stage| matches!(stage, Stage::ReasoningBudget { .. })) {
            // Tags are matched as tokens, and this model splits a text otherwise than BPE does.
            let spelt = |list| Vec::from_iter(config.texts(list).iter().map(|text| tokens(text)));
            let ends = spelt(List::ReasoningEnds);
            sampler
                .set_sequences(List::ReasoningEnds, &Vec::from_iter(ends.iter().map(Vec::as_slice)))
                .and_then(|()| {
                    sampler.set_tokens(List::ReasoningStart, &spelt(List::ReasoningStart).concat())
                })
                .map_err(Failure::usage)?;
        }
        Ok(sampler)
    }
}

impl story::Inputs<LISTS> for Inputs<'_> {
    fn begin(&mut self, sampler: &mut Sampler<'_, LISTS>) {
        use Stage::{BeginSuppress, Guidance, ReasoningBudget};
        let sampler = sampler.sampler_mut();
        let counts = |it: &Stage| {
            matches!(it, BeginSuppress { .. } | Guidance { .. } | ReasoningBudget { .. })
        };
        // A saved state has its mark. Without these stages, the first release can read the state.
        if sampler.new_tokens().is_none() && sampler.chain().stages().any(counts) {
            sampler.end_prompt();
        }
        if sampler.chain().stages().any(|stage| matches!(stage, Guidance { .. })) {
            let (history, new) = (sampler.history(), sampler.new_tokens().unwrap_or(0));
            let (prompt, written) = history.split_at(history.len().saturating_sub(new as usize));
            let start = match self.negative_prompt {
                Some(text) => encode(text.as_bytes()).collect(),
                // As in transformers.
                None => Vec::from_iter(prompt.last().copied()),
            };
            let model = self.negative.insert(Model::new());
            start.iter().chain(written).for_each(|&token| model.push(token));
        } else if self.negative_prompt.is_some() {
            remark(
                "warning: --negative-prompt is left out: it needs a --guidance-scale other than 1\n",
            );
        }
    }

    fn push(&mut self, token: u32) {
        self.negative.iter_mut().for_each(|model| model.push(token));
    }

    fn sample(
        &self,
        sampler: &mut Sampler<'_, LISTS>,
        logits: impl Logits,
        bans: &[u32],
        trace: Option<&mut dyn Observer>,
    ) -> Result<u32, ConstrainedError> {
        let row = self.negative.as_ref().map(|model| {
            let mut steps = [0; VOCABULARY];
            model.logits(0, &mut steps);
            steps.map(|step| step as f32 * LOGIT_SCALE)
        });
        let row = row.as_ref().map(SecondRow::new);
        let mut request = story::request(logits, bans, trace).texts(&self.vocabulary);
        if let Some(row) = &row {
            request = request.second_row(row);
        }
        sampler.sample_with(request)
    }
}
