//! The keys of the stages that go by position, or that need a list.

use picosampler::config::Config;
use picosampler::{Chain, List, Sampler};

use crate::support::{assert_refused, assert_warns, flags, layers, load};

/// The keys of bart-large-cnn's file that choose tokens.
const BART: &str = r#"{"_from_model_config": true, "decoder_start_token_id": 2, "eos_token_id": 2,
    "early_stopping": true, "forced_bos_token_id": 0, "forced_eos_token_id": 2, "length_penalty": 2.0,
    "max_length": 142, "min_length": 56, "no_repeat_ngram_size": 3, "num_beams": 4}"#;

/// What greedy decoding writes if the model always prefers these tokens, in this order.
fn decode(config: &Config, prompt: &[u32], preferred: &[u32], count: usize) -> Vec<u32> {
    let mut logits = [0.0; 10];
    preferred.iter().zip((1..9_u8).rev()).for_each(|(&it, rank)| logits[it as usize] = rank.into());
    let mut sampler: Sampler = Sampler::new(config.chain(), 0).unwrap();
    config.set_lists(&mut sampler).unwrap();
    sampler.accept_all(prompt).unwrap();
    sampler.end_prompt();
    let step = |_| {
        let token = sampler.sample(&logits).unwrap();
        sampler.accept(token).unwrap();
        token
    };
    (0..count).map(step).collect()
}

#[test]
fn bart_loads_once_its_beams_are_off() {
    assert_refused(BART, "num_beams", "beam search");
    let config = layers(&[BART, r#"{"num_beams": 1}"#]).unwrap();
    let bans = Chain::new().min_length(56).forced_first().max_length(142).no_repeat_ngram(3);
    assert_eq!((config.chain(), config.warnings()), (bans.greedy(), vec![]));
    let short = layers(&[BART, r#"{"num_beams": 1, "max_tokens": 4}"#]).unwrap();
    assert_eq!(decode(&short, &[2], &[2, 5], 4), [0, 5, 5, 2]);
}

#[test]
fn whispers_prefix_is_forced_and_its_first_free_token_is_restricted() {
    let config = load(
        r#"{"begin_suppress_tokens": [4, 9], "eos_token_id": 9, "max_length": 448,
        "forced_decoder_ids": [[1, null], [2, 7]], "suppress_tokens": [1, 7], "is_multilingual": true,
        "max_initial_timestamp_index": 50, "no_timestamps_token_id": 8, "return_timestamps": false}"#,
    );
    assert_eq!(config.warnings(), [""; 0]);
    assert_eq!(decode(&config, &[0], &[1, 4, 5], 4), [4, 7, 5, 4]);
    assert_eq!(decode(&config, &[0, 3, 7, 8], &[1, 4, 5], 2), [5, 4]);
    assert_warns(
        r#"{"eos_token_id": 9, "return_timestamps": true}"#,
        "return_timestamps is left out",
    );
}

#[test]
fn each_list_is_printed_in_its_stage_and_the_edits_keep_transformers_order() {
    let config = load(
        r#"{"do_sample": true, "top_k": 0, "temperature": 2, "eos_token_id": 2, "min_new_tokens": 3,
        "min_length": 9, "exponential_decay_length_penalty": [4, 1.5], "repetition_penalty": 2,
        "bad_words_ids": [[2], [1, 2], [3]], "encoder_no_repeat_ngram_size": 2, "guidance_scale": 3,
        "encoder_repetition_penalty": 2, "sequence_bias": [[[1, 4], -Infinity], [[5], 1], [[5], 2]]}"#,
    );
    let expected = serde_json::json!([
        {"stage": "guidance", "scale": 3.0},
        {"stage": "logit_bias", "bias": [[5, 2.0], [3, "-inf"]]},
        {"stage": "sequence_bias", "entries": [[[1, 4], "-inf"]]},
        {"stage": "encoder_repetition_penalty", "r": 2.0},
        {"stage": "encoder_no_repeat_ngram", "n": 2},
        {"stage": "banned_sequences", "sequences": [[1, 2]]},
        {"stage": "min_new_tokens", "n": 3, "end_tokens": [2]},
        {"stage": "penalties", "last_n": "all", "repeat": 2.0, "frequency": 0.0, "presence": 0.0},
        {"stage": "length_ramp", "start": 4, "factor": 1.5, "end_tokens": [2]},
        {"stage": "temperature", "t": 2.0},
        {"stage": "dist"},
    ]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&config.to_json()).unwrap(), expected);
}

#[test]
fn sequences_act_and_a_later_layer_replaces_them() {
    let model =
        r#"{"bad_words_ids": [[1, 1]], "sequence_bias": [[[2, 3], 9.0]], "suppress_tokens": [4]}"#;
    assert_eq!(decode(&load(model), &[], &[4, 1, 2], 4), [1, 2, 3, 1]);
    let emptied = r#"{"bad_words_ids": [], "sequence_bias": [], "suppress_tokens": []}"#;
    assert_eq!(layers(&[model, emptied]).unwrap().chain(), Chain::new().greedy());
    let replaced = layers(&[model, r#"{"suppress_tokens": [5]}"#]).unwrap();
    assert_eq!(replaced.bias(), [(5, f32::NEG_INFINITY)]);
    assert_eq!(load(model).check(9, 3).unwrap_err().key(), Some("sequence_bias"));
}

#[test]
fn vllms_minimum_and_bad_words() {
    let call =
        r#"{"min_tokens": 2, "stop_token_ids": [3], "bad_words": ["a"], "banned_strings": "b"}"#;
    let config = layers(&[r#"{"eos_token_id": 2, "min_length": 9}"#, call]).unwrap();
    assert_eq!(config.chain(), Chain::new().banned_phrases().min_new_tokens(2).greedy());
    assert_eq!(config.texts(List::BannedPhrases), ["b", "a"]);
    let config = layers(&[r#"{"eos_token_id": 2}"#, r#"{"min_tokens": 2, "stop_token_ids": [3]}"#]);
    assert_eq!(decode(&config.unwrap(), &[], &[3, 2, 1], 3), [1, 1, 3]);
}

#[test]
fn a_setting_that_lacks_what_it_needs_says_so() {
    assert_warns(r#"{"min_tokens": 2}"#, "min_tokens acts only if");
    assert_warns(r#"{"forced_eos_token_id": 2}"#, "forced_eos_token_id is left out");
    assert_warns("llama-server --reasoning-budget 0", "--reasoning-budget is left out");
    assert_warns("LLAMA_ARG_THINK_BUDGET=0 llama-server", "LLAMA_ARG_THINK_BUDGET is left out");
    assert_eq!(load("llama-server --reasoning-budget 0").chain(), load("--seed 1").chain());
    assert_eq!(flags("llama-server --reasoning-budget -1"), "");
}

#[cfg(feature = "grammar")]
#[test]
fn a_vocabulary_spells_the_reasoning_tags_and_gives_the_end_tokens() {
    use picosampler::vocabulary::Vocabulary;

    let mut table = [0; 4096];
    let texts = [&b"a"[..], b"<think>", b"</think>", b"!", b""];
    let vocabulary = Vocabulary::build(5, |id| texts[id as usize], &[4], &mut table).unwrap();
    let tags = r#"{"reasoning_budget_start_tag": "<think>", "reasoning_budget_end_tags": ["</think>"],
        "thinking_budget_tokens": 1, "min_tokens": 5}"#;
    let config = layers(&["--temp 0 --reasoning-budget-message '!'", tags]).unwrap();
    let mut sampler: Sampler = Sampler::new(config.chain(), 0).unwrap();
    config.set_text_lists(&mut sampler, vocabulary).unwrap();
    sampler.accept(1).unwrap();
    sampler.end_prompt();
    for expected in [0, 3, 2, 0, 0, 4] {
        assert_eq!(sampler.sample(&[1.0, 0.0, 0.0, 0.0, 2.0]), Ok(expected));
        sampler.accept(expected).unwrap();
    }
}

#[test]
fn faults_name_the_key() {
    for (key, value, cause) in [
        ("forced_decoder_ids", "[1, 2]", "pairs of a position"),
        ("forced_bos_token_id", "-1", "token id"),
        ("bad_words_ids", "[[]]", "empty sequence"),
        ("exponential_decay_length_penalty", "1.5", "a start and a factor"),
        ("exponential_decay_length_penalty", "[1, 0]", "above 0"),
        ("min_new_tokens", "-1", "whole number"),
        ("cfg_scale", "2", "write guidance_scale"),
    ] {
        assert_refused(&format!(r#"{{"eos_token_id": 2, "{key}": {value}}}"#), key, cause);
    }
}

#[test]
fn null_in_a_later_layer_turns_a_list_off() {
    for (key, value) in [
        ("suppress_tokens", "[1]"),
        ("begin_suppress_tokens", "[1]"),
        ("bad_words_ids", "[[1], [1, 3]]"),
        ("sequence_bias", "[[[1], 2.0], [[1, 3], 2.0]]"),
        ("forced_bos_token_id", "1"),
        ("forced_eos_token_id", "1"),
        ("forced_decoder_ids", "[[1, 3]]"),
        ("exponential_decay_length_penalty", "[1, 2]"),
        ("stop_strings", r#"["a"]"#),
        ("bad_words", r#"["a"]"#),
        ("banned_strings", r#"["a"]"#),
    ] {
        let (model, on) =
            (r#"{"eos_token_id": 2, "max_length": 9}"#, format!(r#"{{"{key}": {value}}}"#));
        let acts = |texts: &[&str]| {
            let config = layers(texts).unwrap();
            assert_eq!(config.warnings(), [""; 0], "{texts:?}");
            config.chain() != Chain::new().greedy() || !config.stops().is_empty()
        };
        assert!(acts(&[model, &on]), "{key}");
        for off in ["null", "[]"] {
            assert!(!acts(&[model, &on, &format!(r#"{{"{key}": {off}}}"#)]), "{key}: {off}");
        }
    }
}

#[test]
fn null_leaves_alone_what_a_server_would_take_from_its_flags() {
    let call = r#"{"stop": null, "logit_bias": null, "suppress_tokens": null}"#;
    let config = layers(&["-r a -l 1+2", call]).unwrap();
    assert_eq!((config.stops(), config.bias()), (&["a".into()][..], vec![(1, 2.0)]));
    let both = load(r#"{"bad_words": ["a"], "banned_strings": null}"#);
    assert_eq!(both.texts(List::BannedPhrases), ["a"]);
}

#[test]
fn one_list_neither_takes_the_blame_for_another_nor_excuses_it() {
    let config = load(r#"{"suppress_tokens": [7], "sequence_bias": [[[1], 2.0]]}"#);
    assert_eq!(config.check(9, 3).unwrap_err().key(), Some("suppress_tokens"));
    let error = layers(&[r#"{"logit_bias": 3}"#, r#"{"suppress_tokens": []}"#]).unwrap_err();
    assert_eq!(error.key(), Some("logit_bias"));
}
