//! Inputs that the first release read rightly, and that stricter reading could refuse.

use crate::support::load;

#[test]
fn they_give_the_same_chain() {
    let greedy = "--top-k 0 --top-p 1 --min-p 0 --temp 1 --selector greedy";
    for (text, flags) in [
        (r#"{"max_new_tokens": 9, "min_tokens": 0, "bad_words": [], "format": "a"}"#, greedy),
        (r#"{"eos_token_id": 2, "exponential_decay_length_penalty": [], "top_h": false}"#, greedy),
        (r#"{"eos_token_id": 2, "forced_bos_token_id": "", "options": {}}"#, greedy),
        (r#"{"max_tokens": 9, "encoder_repetition_penalty": 1, "diversity_penalty": 0}"#, ""),
        (r#"{"prompt": "", "smoothing_factor": 0, "smoothing_curve": 0, "bad_words": false}"#, ""),
        (r#"{"prompt": "", "nsigma": 0, "dry_range": 0, "temperature_last": true}"#, ""),
        (r#"{"prompt": "", "grammar_lazy": true}"#, ""),
        (
            "llama-server --temp 1 --reasoning-budget $N --reasoning-budget-message \"$M\"",
            "--temp 1",
        ),
        ("LLAMA_ARG_THINK_BUDGET=$N llama-server --temp 1", "--temp 1"),
        ("llama-cli --temp 1 --top-k 3\nllama-cli --top-k 3 --temp 1", "--temp 1 --top-k 3"),
        (r#"{"do_sample": false, "top_h": 1.5}"#, greedy),
        (r#"{"prompt": "", "reverse_prompt": "", "ban_eos_token": 0}"#, ""),
        ("command: --temp 1\ntest: [\"CMD\", \"curl\", \"-s\", \"h/health\"]", "--temp 1"),
        (
            r#"curl h -d '{"prompt": "a", "top_k": 3}'; curl h -d '{"prompt": "b", "top_k": 3}'"#,
            "--top-k 3",
        ),
        (r#"curl h -d '{"top_k": 3}'; curl h/tokenize -d '{"content": "a"}'"#, "--top-k 3"),
        ("command: --temp 1\nlogging:\n  format: json", "--temp 1"),
    ] {
        assert_eq!(load(text).chain(), load(&format!("llama-cli {flags}")).chain(), "{text}");
    }
}
