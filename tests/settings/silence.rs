//! No key that chooses tokens or ends the text vanishes without a word.

use crate::support::{assert_refused, assert_warns, flags, layers, load};

#[test]
fn a_key_beyond_a_chain_gets_a_warning_unless_it_is_off() {
    let (request, model) = (r#""prompt": "", "top_k": 40"#, r#""eos_token_id": 2"#);
    for (base, key, on, off) in [
        (request, "tool_choice", r#""required""#, r#""auto""#),
        (request, "tool_choice", r#"{"type": "function"}"#, r#""none""#),
        (request, "tools", r#"[{"type": "function"}]"#, "[]"),
        (request, "function_call", r#"{"name": "a"}"#, "null"),
        (request, "best_of", "3", "1.0"),
        (request, "t_max_predict_ms", "500", "-1"),
        (request, "n_indent", "4", "0"),
        (request, "include_stop_str_in_output", "true", "false"),
        (request, "structural_tag", r#""a""#, "null"),
        (request, "guided_choice", r#"["a"]"#, "[]"),
        (request, "negative_prompt", r#""a""#, r#""""#),
        (request, "bypass_eos", "true", "false"),
        (request, "singleline", "true", "false"),
        (request, "temperature_last", "false", "true"),
        (
            request,
            "text",
            r#"{"format": {"type": "json_object"}}"#,
            r#"{"format": {"type": "text"}}"#,
        ),
        (request, "thinking", r#"{"budget_tokens": 9}"#, r#"{"type": "disabled"}"#),
        (request, "extra_body", r#"{"best_of": 2}"#, r#"{"user": "a"}"#),
        (model, "max_time", "2.5", "null"),
        (model, "negative_prompt_ids", "[[1]]", "null"),
        (model, "remove_invalid_values", "true", "false"),
        (model, "language", r#""fr""#, "null"),
        (model, "no_speech_threshold", "0.6", "null"),
        (r#""prompt": "", "options": {"seed": 1}"#, "rep_pen", "1.2", "null"),
    ] {
        assert_warns(&format!(r#"{{{base}, "{key}": {on}}}"#), &format!("{key} is left out"));
        assert_eq!(load(&format!(r#"{{{base}, "{key}": {off}}}"#)).warnings(), [""; 0], "{key}");
    }
    for flag in [
        "--cfg-negative-prompt a",
        "--no-penalize-nl",
        "--gpt-oss-120b-default",
        "--override-kv tokenizer.ggml.eos_token_id=int:2",
    ] {
        let name = flag.split(' ').next().unwrap();
        assert_warns(&format!("llama-cli --temp 1 {flag}"), &format!("{name} is left out"));
    }
}

#[test]
fn two_names_of_one_setting_get_a_warning_if_they_differ() {
    for (winner, loser, value, same, other) in [
        ("repeat_penalty", "rep_pen", "1.1", r#""1.10""#, "1.2"),
        ("repeat_penalty", "repetition_penalty", "1.1", "1.1", "1"),
        ("n_predict", "max_tokens", "9", "9.0", "50"),
        ("stop", "stop_sequence", r#""a""#, r#"["a"]"#, r#"["a", "b"]"#),
        ("seed", "sampler_seed", "4000000001", "4000000001", "4000000002"),
    ] {
        let text =
            |second| format!(r#"{{"prompt": "", "{loser}": {second}, "{winner}": {value}}}"#);
        assert_eq!(flags(&text(same)), load(&text(other)).to_flags().unwrap());
        assert_warns(&text(other), &format!("{loser} is left out: {winner} wins"));
    }
    assert_warns(r#"{"max_length": 20, "max_new_tokens": 9}"#, "max_length is left out");
    assert_warns("PARAMETER repeat_penalty 1.1\nPARAMETER rep_pen 1.2", "rep_pen is left out");
    let mixed = layers(&["--seed 1", r#"{"prompt": "", "stop": "a", "stop_strings": "b"}"#]);
    assert!(mixed.unwrap().warnings()[0].starts_with("stop_strings is left out"));
}

#[test]
fn a_foreign_name_is_refused_only_if_it_would_change_the_chain() {
    let text = |penalty| format!(r#"{{"rep_pen_range": 320, "repeat_penalty": {penalty}}}"#);
    assert_refused(&text(1.1), "rep_pen_range", "write repeat_last_n");
    assert_warns(&text(1.0), "rep_pen_range is left out");
    let undone = layers(&["--repeat-penalty 1.2", r#"{"rep_pen": 1}"#]).unwrap();
    assert!(undone.warnings()[0].starts_with("rep_pen is left out"));
}

#[test]
fn a_stage_that_another_setting_displaces_gets_a_warning() {
    assert_warns("--mirostat 2 --top-k 20", "--top-k is left out: Mirostat");
    assert_warns("--samplers top_k --repeat-penalty 1.2", "--repeat-penalty is left out: samplers");
    assert_warns("--adaptive-target 0.5", "--adaptive-target is left out: samplers");
    for unasked in ["--mirostat 2 --top-k 0 --top-p 0.95", "--samplers top_k --temp 1"] {
        assert_eq!(load(unasked).warnings(), [""; 0]);
    }
}
