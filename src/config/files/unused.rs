//! Keys and flags that choose tokens or end the text in some engine, by means that lie beyond a chain.

use super::Dialect;
use super::json::Value;
use super::unknown::is_among;

const TOOLS: &str = "a call's form depends on the chat template; compile the tools as a grammar";
const ELSEWHERE: &str = "the settings that it stands for are not read; write them out";

/// Names, the values that turn them off beside the empty ones and 0, and why they are left out.
const KEYS: &[(&str, &[&str], &str)] = &[
    ("tool_choice function_call", &["auto", "none"], TOOLS),
    ("best_of", &["1"], "a sampler writes one text; write several, and compare them yourself"),
    ("max_time t_max_predict_ms", &["-1"], "the caller's loop must keep the time"),
    (
        "n_indent singleline stopping_criteria include_stop_str_in_output bypass_eos",
        &[],
        "the caller's loop decides how the text ends",
    ),
    (
        "negative_prompt negative_prompt_ids cfg_negative_prompt cfg_negative_prompt_file",
        &[],
        "guidance takes a second row of logits, which the caller computes",
    ),
    ("structural_tag ebnf", &[], "only a JSON Schema or a GBNF grammar is read"),
    (
        "prefix_allowed_tokens_fn custom_generate vllm_xargs extra_args",
        &[],
        "code cannot be given in settings; use a mask or a custom stage",
    ),
    ("remove_invalid_values", &[], "a NaN logit is no candidate, and is not replaced"),
    ("no_penalize_nl", &[], "the penalties spare no token"),
    ("min_tokens_to_keep", &["1"], "write min_keep in a later layer"),
    (
        "return_timestamps",
        &[],
        "Whisper's rules are a custom stage, as in the whisper_timestamps example",
    ),
    (
        "no_speech_threshold logprob_threshold compression_ratio_threshold",
        &[],
        "the caller decides whether to decode a segment again",
    ),
    (
        "override_generation_config gendefaults genlimit defaultgenamt gpt_oss_20b_default",
        &[],
        ELSEWHERE,
    ),
];

/// Why a key is left out, if it is one of this file's and is on.
pub(super) fn reason(dialect: Dialect, key: &str, value: Value<'_>) -> Option<&'static str> {
    let is_text = |format: Value<'_>| format.get("type").is_some_and(|it| it.word() == "text");
    match key {
        "temperature_last" if value.switch() == Some(dialect == Dialect::Transformers) => {
            Some("the order is the engine's; write samplers")
        }
        _ if value.is_nothing() => None,
        // Ollama only describes tools in the prompt.
        "tools" | "functions" if dialect == Dialect::Request => Some(TOOLS),
        "language" | "task" if dialect == Dialect::Transformers => {
            Some("Whisper's language and task are the caller's prompt")
        }
        "text" if value.get("format").is_some_and(|it| !is_text(it)) => {
            Some("write its format as response_format")
        }
        "thinking" | "reasoning" => (value.get("budget_tokens").or(value.get("max_tokens")))
            .map(|_| "write its budget as reasoning_budget_tokens"),
        "--config" | "--preset" | "--generation-config" => Some(ELSEWHERE),
        "--override-kv" => ["eos_token", "eot_token", "eom_token", ".sampling."]
            .iter()
            .any(|part| value.0.contains(part))
            .then_some("a model's own metadata is not read"),
        _ => {
            let &(_, off, reason) = KEYS.iter().find(|row| is_among(row.0, key))?;
            (!off.iter().any(|&off| value.is_same(Value(off)))).then_some(reason)
        }
    }
}
