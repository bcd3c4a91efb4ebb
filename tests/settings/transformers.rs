//! `generation_config.json`.

use picosampler::Chain;

use crate::support::{assert_refused, assert_warns, flags, load};

fn sampling(fields: &str) -> String {
    format!(r#"{{"do_sample": true, {fields}}}"#)
}

#[test]
fn the_order_and_defaults_are_the_presets() {
    let text = r#""eta_cutoff": 0.2, "epsilon_cutoff": 0.1, "typical_p": 0.5, "min_p": 0.3,
        "top_p": 0.9, "temperature": 2, "no_repeat_ngram_size": 2, "repetition_penalty": 1.5,
        "suppress_tokens": [1]"#;
    let edits = Chain::new().penalties(Chain::WHOLE_HISTORY, 1.5, 0.0, 0.0).no_repeat_ngram(2);
    let cuts = edits.temperature(2.0).top_p(0.9).min_keep(1).min_p(0.3).min_keep(1);
    let all = cuts.typical(0.5).min_keep(1).epsilon(0.1).min_keep(1).eta(0.2).min_keep(1);
    assert_eq!(load(&sampling(text)).chain(), Chain::transformers(true).with(&all));
    assert_eq!(load(&sampling(r#""top_k": null"#)).chain(), Chain::new().top_k(50).dist());
    assert_eq!(load(&sampling(r#""top_k": 0"#)).chain(), Chain::new().dist());
}

#[test]
fn without_do_sample_it_is_greedy_and_says_what_that_drops() {
    let text = r#"{"do_sample": false, "temperature": 0, "top_k": 50, "repetition_penalty": 2}"#;
    let expected = Chain::new().penalties(Chain::WHOLE_HISTORY, 2.0, 0.0, 0.0).greedy();
    assert_eq!(load(text).chain(), expected);
    assert_warns(text, "temperature is left out: transformers is greedy");
}

#[test]
fn top_h_follows_the_temperature_and_precedes_top_k() {
    let chain = load(&sampling(r#""top_h": 0.4, "temperature": 2"#)).chain();
    assert_eq!(chain, Chain::new().temperature(2.0).top_h(0.4).top_k(50).dist());
}

#[test]
fn top_h_is_not_lost_in_silence() {
    assert_warns(r#"{"top_h": 0.4}"#, "top_h is left out: transformers is greedy");
    assert_warns(
        r#"{"prompt": "", "seed": 1, "top_h": 0.4}"#,
        "top_h is left out: llama.cpp ignores it",
    );
}

#[test]
fn end_tokens_stops_and_bans() {
    assert_eq!(load(r#"{"eos_token_id": 2}"#).end_tokens(), [2]);
    let config = load(&sampling(
        r#""bad_words_ids": [[5], [7]], "eos_token_id": [2, "7"], "stop_strings": "END",
        "suppress_tokens": [3], "sequence_bias": [[[4], -1.5]], "max_new_tokens": 8"#,
    ));
    assert_eq!((config.end_tokens(), config.stops()), (&[2, 7][..], &["END".into()][..]));
    assert_eq!(config.bias(), [(3, f32::NEG_INFINITY), (4, -1.5), (5, f32::NEG_INFINITY)]);
    assert_eq!(config.max_tokens(), Some(8));
    let older = sampling(r#""sequence_bias": {"(4,)": -Infinity}"#);
    assert_eq!(load(&older).bias(), [(4, f32::NEG_INFINITY)]);
}

#[test]
fn methods_that_are_off_do_no_harm() {
    let text = r#""num_beams": 1, "num_beam_groups": 1, "min_length": 0, "penalty_alpha": 0.6,
        "forced_eos_token_id": null, "begin_suppress_tokens": [], "token_healing": false,
        "encoder_repetition_penalty": 1.0, "diversity_penalty": 0.0, "length_penalty": 2,
        "boi_token_id": 9, "presence_penalty": 0.0, "top_k": 40"#;
    assert_eq!(flags(&sampling(text)), "--temp 1 --top-p 1 --min-p 0");
    assert_warns(&sampling(r#""presence_penalty": 1.5"#), "presence_penalty is left out");
}

#[test]
fn faults_name_the_key() {
    for (key, value, cause) in [
        ("temperature", "0.0", "above 0"),
        ("num_beams", r#""4""#, "beam search"),
        ("top_h", "1.5", "from 0 to 1"),
        ("eos_token_id", r#""</s>""#, "token id"),
        ("repetition_penalty", "0", "above 0"),
        ("repeat_penalty", "1.1", "write repetition_penalty"),
        ("repitition_penalty", "1.1", "write repetition_penalty"),
    ] {
        assert_refused(&sampling(&format!(r#""{key}": {value}"#)), key, cause);
    }
    assert_refused(r#"{"do_sample": "yes"}"#, "do_sample", "true or false");
    assert_refused(r#"{"penalty_alpha": 0.6, "top_k": 4}"#, "penalty_alpha", "contrastive");
    // Each fault is named, not only the first.
    assert_refused(r#"{"min_length": -1, "num_beams": 4}"#, "min_length", "num_beams");
}
