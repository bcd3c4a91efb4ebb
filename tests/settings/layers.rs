//! A call's values over a model's over the defaults.

use picosampler::Chain;

use crate::support::{layers, load};

const MODEL: &str = r#"{"do_sample": true, "temperature": 0.6, "top_p": 0.9, "eos_token_id": 2,
    "suppress_tokens": [1, 3], "stop_strings": ["a"]}"#;

#[test]
fn a_later_layer_changes_only_what_it_gives() {
    let call = r#"{"temperature": 2, "top_p": null, "logit_bias": {"3": 1}, "stop": "b"}"#;
    let config = layers(&[MODEL, call, "--presence-penalty 1 --seed 5"]).unwrap();
    let edits = Chain::new().logit_bias().penalties(Chain::WHOLE_HISTORY, 1.0, 0.0, 1.0);
    assert_eq!(config.chain(), edits.temperature(2.0).top_k(50).top_p(0.9).min_keep(1).dist());
    assert_eq!(config.bias(), [(1, f32::NEG_INFINITY), (3, 1.0)]);
    assert_eq!((config.stops(), config.end_tokens()), (&["b".into()][..], &[2][..]));
    assert_eq!(config.seed(), Some(5));
}

#[test]
fn a_calls_stop_tokens_leave_the_models_end_token_in_force() {
    let config = layers(&[MODEL, r#"{"stop_token_ids": [9, 2]}"#]).unwrap();
    assert_eq!(config.end_tokens(), [2, 9]);
    assert_eq!(layers(&[MODEL, r#"{"eos_token_id": 9}"#]).unwrap().end_tokens(), [9]);
}

#[test]
fn a_later_engines_defaults_do_not_apply() {
    let config = layers(&["--top-k 7", "FROM a\nPARAMETER seed 1", r#"{"bos_token_id": 1}"#]);
    assert_eq!(config.unwrap().to_flags().unwrap(), "--top-k 7 --seed 1");
}

#[test]
fn breakers_add_up_within_a_layer_only() {
    let two = "--dry-sequence-breaker a --dry-sequence-breaker b";
    assert_eq!(load(two).breakers(), ["a", "b"]);
    assert_eq!(layers(&[two, "--dry-sequence-breaker c"]).unwrap().breakers(), ["c"]);
}

#[test]
fn a_refused_layer_changes_nothing() {
    let mut config = load(MODEL);
    config.load(r#"{"top_k": 1, "stop": "b", "top_p": 2}"#, None).unwrap_err();
    assert_eq!(format!("{config:?}"), format!("{:?}", load(MODEL)));
}

#[test]
fn a_check_names_the_key_as_its_file_spells_it() {
    assert_eq!(load(MODEL).check(64, 3).unwrap_err().key(), Some("suppress_tokens"));
    let config = load("PARAMETER repeat_penalty 2\nPARAMETER repeat_last_n 65");
    assert!(config.check(64, 9).unwrap_err().to_string().starts_with("repeat_last_n is 65"));
}

#[test]
fn one_call_turns_a_greedy_model_into_seeded_sampling() {
    let model = r#"{"bos_token_id": 1, "eos_token_id": 2, "transformers_version": "4.42.3"}"#;
    let fields = r#""do_sample": true, "seed": 7, "stop": "b", "max_tokens": 9, "top_k": 3,
        "dry_multiplier": 0.5, "no_repeat_ngram_size": 2"#;
    let (call, request) = (format!("{{{fields}}}"), format!(r#"{{"prompt": "", {fields}}}"#));
    for texts in [&[model, &call][..], &[model, &request], &[&call]] {
        let config = layers(texts).unwrap();
        let chain = Chain::new().dry(0.5, 1.75, 2, 64).no_repeat_ngram(2).top_k(3).dist();
        assert_eq!((config.chain(), config.seed(), config.max_tokens()), (chain, Some(7), Some(9)));
        assert_eq!((config.stops(), config.warnings()), (&["b".into()][..], vec![]));
    }
}

#[test]
fn a_later_layer_overrides_a_key_at_fault() {
    for (faulty, cure) in [
        (r#""num_beams": 4"#, r#"{"num_beams": 1}"#),
        (r#""dola_layers": "high""#, r#"{"dola_layers": null}"#),
        (r#""penalty_alpha": 0.6"#, r#"{"do_sample": true}"#),
        (r#""top_p": 1.5"#, r#"{"top_p": 1}"#),
        (r#""repetition_penalty": 0"#, "--repeat-penalty 1"),
        (r#""do_sample": true, "temperature": 0"#, "PARAMETER temperature 1"),
        (r#""do_sample": true, "temperature": 0"#, r#"{"do_sample": false, "temperature": 1}"#),
    ] {
        let model = format!(r#"{{"eos_token_id": 2, {faulty}}}"#);
        assert_eq!(layers(&[&model, cure]).unwrap().warnings(), [""; 0], "{model}");
        let error =
            layers(&["--seed 1 --selector dist", r#"{"do_sample": false}"#, &model, "-n 9"])
                .unwrap_err();
        assert_eq!(error.layer(), Some(2), "{model}");
    }
    assert_eq!(
        layers(&[MODEL, r#"{"num_beams": 1}"#, r#"{"num_beams": 2}"#]).unwrap_err().layer(),
        Some(2)
    );
    // Within one layer, a wrong value is still a mistake.
    layers(&["--top-p 2 --top-p 1"]).unwrap_err();
}

#[test]
fn a_count_of_new_tokens_wins_in_whichever_layer() {
    let lengths = |texts| layers(texts).map(|it| (it.max_tokens(), it.max_length())).unwrap();
    assert_eq!(lengths(&[r#"{"max_length": 20}"#]), (None, Some(20)));
    assert_eq!(lengths(&[r#"{"max_new_tokens": 9, "max_length": 20}"#]), (Some(9), None));
    assert_eq!(lengths(&[r#"{"max_length": 20}"#, "-n 9"]), (Some(9), None));
    assert_eq!(lengths(&["-n 9", r#"{"max_length": 20}"#]), (Some(9), None));

    let model = r#"{"eos_token_id": 2, "min_new_tokens": 3, "max_new_tokens": 9}"#;
    let config = layers(&[model, r#"{"min_length": 0, "max_length": 20}"#]).unwrap();
    assert_eq!(config.chain(), Chain::new().min_new_tokens(3).greedy());
    let warnings = config.warnings();
    assert!(warnings[0].starts_with("min_length") && warnings[1].starts_with("max_length"));
}

#[test]
fn a_window_that_the_text_will_outgrow_gets_a_warning() {
    let config = load(r#"{"no_repeat_ngram_size": 3, "max_length": 142}"#);
    let warnings = config.warnings_for(128);
    assert!(
        matches!(&warnings[..], [it] if it.starts_with("no_repeat_ngram") && it.contains("142"))
    );
    assert_eq!(config.warnings_for(142), [""; 0]);
    assert_eq!(load("--repeat-penalty 2 --repeat-last-n -1 -n 200").warnings_for(128).len(), 1);
    assert_eq!(load("--repeat-penalty 2 --repeat-last-n 64 -n 200").warnings_for(128).len(), 0);
}

#[test]
fn one_list_of_transformers_does_not_lift_anothers_ban() {
    let bans = [(1, f32::NEG_INFINITY), (3, f32::NEG_INFINITY)];
    let raise = r#"{"sequence_bias": [[[3], 2.0]]}"#;
    assert_eq!(layers(&[MODEL, raise]).unwrap().bias(), [bans[0], bans[1], (3, 2.0)]);
    assert_eq!(layers(&[MODEL, raise, r#"{"sequence_bias": []}"#]).unwrap().bias(), bans);
}

#[test]
fn biases_by_text_override_text_by_text() {
    let texts =
        [r#"{"logit_bias": {"b": 1, "a": 2}}"#, r#"{"logit_bias": {"c": 3, "b": 4, "7": 5}}"#];
    let expected = [("a".into(), 2.0), ("c".into(), 3.0), ("b".into(), 4.0)];
    assert_eq!(layers(&texts).unwrap().text_bias(), expected);
}
