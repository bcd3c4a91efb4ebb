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
