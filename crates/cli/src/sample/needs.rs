//! Settings that need more than a row of logits.

use picosampler::Stage;
use picosampler::config::Config;

use super::options::Options;
use super::step::{HISTORY, Input};
use super::texts::Texts;
use crate::command::{Failure, remark};
use crate::settings;

/// Refuses a stage that cannot run on rows of `len` logits, and warns of what it can only half do.
pub fn check(
    config: &Config,
    options: &Options<'_>,
    texts: Texts<'_>,
    len: u64,
) -> Result<(), Failure> {
    config.check(HISTORY, len as usize).map_err(Failure::usage)?;
    if let Some(token) = options.history.iter().flatten().find(|&&token| u64::from(token) >= len) {
        let fault = format_args!("--history names token {token}, but ids must be below {len}");
        return Err(Failure::usage(fault));
    }
    let chain = config.chain();
    for stage in chain.stages() {
        let need = match (stage, texts) {
            (Stage::Guidance { .. }, _) if options.negative.is_none() => {
                "a second row, the model's after a negative prompt; give --negative FILE.npy"
            }
            (Stage::BannedPhrases { .. }, Texts::None)
            | (Stage::ReasoningBudget { .. }, Texts::None | Texts::Few(_)) => {
                "the tokens' texts; give --vocabulary TABLE, which the vocabulary command makes"
            }
            (
                Stage::MinLength { .. } | Stage::MinNewTokens { .. } | Stage::LengthRamp { .. },
                _,
            ) if config.end_tokens().is_empty() => {
                "the end tokens; give --vocabulary TABLE, or a file that has eos_token_id"
            }
            (Stage::BannedPhrases { .. }, Texts::Few(_)) => {
                remark(
                    "warning: without --vocabulary, phrases ban only among the best 200 tokens\n",
                );
                continue;
            }
            _ => continue,
        };
        return Err(Failure::usage(format_args!("{} needs {need}", stage.name())));
    }
    if options.negative.is_some() && !chain.stages().any(|it| matches!(it, Stage::Guidance { .. }))
    {
        remark("warning: --negative is left out: it needs a --guidance-scale other than 1\n");
    }
    match texts {
        // A model may pad its rows, but not leave tokens out.
        Texts::All(vocabulary) if u64::from(vocabulary.token_count()) > len => {
            let count = vocabulary.token_count();
            let fault = format!("--vocabulary has {count} tokens, but a row has only {len} logits");
            return Err(Failure::Usage(fault));
        }
        Texts::All(_) => {}
        Texts::Few(_) => settings::warn_of_text_bias(config),
        Texts::None => warn_of_texts(config),
    }
    Ok(())
}

pub fn warn_of_history(config: &Config, input: &Input<'_>) {
    let mut history = input.prompt.iter().chain(input.written);
    let is_unknown = |&token| matches!(input.texts, Texts::Few(gpt2) if gpt2.text(token).is_none());
    if has_breakers(config) && history.any(is_unknown) {
        remark("warning: some tokens of --history have no known text, so they break no repeat\n");
    }
}

/// For when nothing is known of the tokens.
pub fn warn_of_texts(config: &Config) {
    if has_breakers(config) {
        remark("warning: with no vocabulary at hand, DRY's breakers are left out\n");
    }
    if config.ignore_eos() {
        remark("warning: with no vocabulary at hand, --ignore-eos is left out; use -l ID-inf\n");
    }
    settings::warn_of_text_bias(config);
}

fn has_breakers(config: &Config) -> bool {
    config.chain().stages().any(|stage| matches!(stage, Stage::Dry { .. }))
        && !config.breakers().is_empty()
}
