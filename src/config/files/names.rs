//! What each key or flag of a file means.

use super::Dialect;
use super::constraint::Form;
use super::ollama;
use crate::List;
use crate::config::arguments::Argument;
use crate::config::kind::Kind;
use crate::config::table::{Key, NAMES, Setting, TABLE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Setting(Key),
    Stops,
    EndTokens,
    /// Beside the model's own, as in vLLM.
    MoreEndTokens,
    MaxTokens,
    /// With the prompt.
    MaxLength,
    Constraint(Form),
    SequenceBias,
    BadWords,
    SuppressedTokens,
    /// A pair of the ramp's two settings.
    Ramp,
    Tokens(List),
    Positions,
    Texts(List),
}

impl Meaning {
    pub fn setting(self) -> Option<&'static Setting> {
        if let Self::Setting(key) = self { key.setting() } else { None }
    }

    pub fn kind(self) -> Option<Kind> {
        self.setting().map(|setting| setting.kind)
    }
}

type Names = &'static [&'static str];

/// What has no sampling flag, with its names: on llama.cpp's command line, in a request or a
/// Modelfile, and in transformers. Where a layer has several, the first counts, as in llama.cpp.
const OTHER_KEYS: &[(Meaning, Names, Names, Names)] = &[
    (Meaning::Stops, &["--reverse-prompt", "-r", "--stop"], &["stop"], &["stop_strings"]),
    (Meaning::EndTokens, &[], &[], &["eos_token_id"]),
    (Meaning::MoreEndTokens, &[], &["stop_token_ids"], &[]),
    (
        Meaning::MaxTokens,
        &["--n-predict", "-n", "--predict"],
        &["n_predict", "num_predict", "max_completion_tokens", "max_tokens"],
        &["max_new_tokens"],
    ),
    (Meaning::MaxLength, &[], &[], &["max_length"]),
    (
        Meaning::Constraint(Form::Schema),
        &["--json-schema", "-j"],
        &["json_schema", "guided_json"],
        &[],
    ),
    (Meaning::Constraint(Form::Grammar), &["--grammar"], &["grammar", "guided_grammar"], &[]),
    (Meaning::Constraint(Form::SchemaFile), &["--json-schema-file", "-jf"], &[], &[]),
    (Meaning::Constraint(Form::GrammarFile), &["--grammar-file"], &[], &[]),
    (Meaning::Constraint(Form::ResponseFormat), &[], &["response_format"], &[]),
    (Meaning::Constraint(Form::Format), &[], &["format"], &[]),
    (Meaning::SequenceBias, &[], &[], &["sequence_bias"]),
    (Meaning::BadWords, &[], &[], &["bad_words_ids"]),
    (Meaning::SuppressedTokens, &[], &[], &["suppress_tokens"]),
    (Meaning::Ramp, &[], &[], &["exponential_decay_length_penalty"]),
    (Meaning::Tokens(List::BeginSuppress), &[], &[], &["begin_suppress_tokens"]),
    (Meaning::Tokens(List::ForcedFirst), &[], &[], &["forced_bos_token_id"]),
    (Meaning::Tokens(List::ForcedLast), &[], &[], &["forced_eos_token_id"]),
    (Meaning::Tokens(List::EncoderInput), &[], &[], &["encoder_input_ids"]),
    (Meaning::Positions, &[], &[], &["forced_decoder_ids"]),
    (Meaning::Texts(List::BannedPhrases), &[], &["bad_words", "banned_strings"], &[]),
    (Meaning::Texts(List::ReasoningStart), &[], &["reasoning_budget_start_tag"], &[]),
    (
        Meaning::Texts(List::ReasoningEnds),
        &[],
        &["reasoning_budget_end_tags", "reasoning_budget_end_tag"],
        &[],
    ),
    (
        Meaning::Texts(List::ReasoningMessage),
        &["--reasoning-budget-message"],
        &["reasoning_budget_message"],
        &[],
    ),
    (
        Meaning::Setting(Key::REASONING_BUDGET),
        &[],
        &["thinking_budget_tokens", "thinking_token_budget", "reasoning_budget"],
        &[],
    ),
];

/// Keys that are off if they are `false`, `""`, `[]` or `{}`, as a form's unused fields are.
pub(super) const OFF_IF_EMPTY: &str = "top_h guidance_scale smoothing_factor min_length \
    min_new_tokens min_tokens encoder_repetition_penalty encoder_no_repeat_ngram_size \
    exponential_decay_length_penalty begin_suppress_tokens forced_bos_token_id forced_eos_token_id \
    forced_decoder_ids bad_words banned_strings";

/// Keys that other servers and clients mix with either dialect's, and that so tell it least surely.
pub(super) const WEAK_SIGNS: &str = "min_tokens smoothing_factor smoothing_curve bad_words \
    banned_strings format guided_json guided_grammar thinking_token_budget diversity_penalty \
    encoder_repetition_penalty encoder_no_repeat_ngram_size exponential_decay_length_penalty \
    forced_decoder_ids";

/// Keys that transformers adds when it saves a file.
pub(super) const SAVED_BY_TRANSFORMERS: Names = &["transformers_version", "_from_model_config"];

/// With those and `do_sample`, these mark a file as transformers', whatever else it has.
pub(super) const SPECIAL_TOKENS: Names =
    &["bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id"];

/// Keys that only help to tell the dialect.
const REQUEST_SIGNS: Names = &[
    "model",
    "stream",
    "n",
    "n_keep",
    "n_probs",
    "logprobs",
    "cache_prompt",
    "tools",
    "user",
    "input_prefix",
];
const TRANSFORMERS_SIGNS: Names = &[
    "num_beams",
    "num_beam_groups",
    "early_stopping",
    "length_penalty",
    "diversity_penalty",
    "penalty_alpha",
    "num_return_sequences",
    "use_cache",
    "cache_implementation",
];

/// Each name that the dialect has, a meaning's usual one first.
pub(super) fn keys(dialect: Dialect) -> impl Iterator<Item = (&'static str, Meaning)> {
    let rows = (0..).map_while(move |nth| row(dialect, nth));
    let keys = rows.flat_map(|(meaning, names)| names.iter().map(move |&name| (name, meaning)));
    keys.filter(move |(name, _)| {
        !name.is_empty() && (dialect != Dialect::Ollama || ollama::OPTIONS.contains(name))
    })
}

/// The settings, and then the other keys.
fn row(dialect: Dialect, nth: usize) -> Option<(Meaning, Names)> {
    let (meaning, flags, request, transformers) = match TABLE.get(nth).zip(NAMES.get(nth)) {
        Some((setting, names)) => (
            Meaning::Setting(setting.key),
            setting.flags,
            core::slice::from_ref(&names.request),
            core::slice::from_ref(&names.transformers),
        ),
        None => *OTHER_KEYS.get(nth - TABLE.len())?,
    };
    Some(match dialect {
        Dialect::Flags => (meaning, flags),
        Dialect::Request | Dialect::Ollama => (meaning, request),
        Dialect::Transformers => (meaning, transformers),
    })
}

pub(super) fn meaning(dialect: Dialect, key: &str) -> Option<Meaning> {
    let is_it = |name| match dialect {
        Dialect::Flags => Argument::new(key).is(&[name]),
        _ => name == key,
    };
    keys(dialect).find(|&(name, _)| is_it(name)).map(|(_, meaning)| meaning)
}

/// What a key means in whichever dialect has it.
pub(super) fn any_meaning(key: &str) -> Option<Meaning> {
    let dialects = [Dialect::Flags, Dialect::Request, Dialect::Transformers];
    dialects.into_iter().find_map(|dialect| meaning(dialect, key))
}

/// The first of the dialect's names for `meaning` that is `wanted`.
pub(super) fn name(
    dialect: Dialect,
    meaning: Meaning,
    wanted: &dyn Fn(&str) -> bool,
) -> Option<&'static str> {
    keys(dialect).find(|&(name, it)| it == meaning && wanted(name)).map(|(name, _)| name)
}

/// Whether null takes back an earlier layer's list, as `None` does in transformers. To llama.cpp's
/// server it means the default, so clients send it for a `stop` or `logit_bias` that they leave alone.
pub(super) fn is_removable_list(key: &str, meaning: Meaning) -> bool {
    use Meaning::*;
    matches!(meaning, SequenceBias | BadWords | SuppressedTokens | Ramp | Tokens(_) | Positions)
        || meaning == Texts(List::BannedPhrases)
        || key == "stop_strings"
}

pub(super) fn knows(dialect: Dialect, key: &str) -> bool {
    let signs = if dialect == Dialect::Transformers { TRANSFORMERS_SIGNS } else { REQUEST_SIGNS };
    signs.contains(&key) || meaning(dialect, key).is_some()
}
