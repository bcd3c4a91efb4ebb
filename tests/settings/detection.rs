//! Telling the dialect, and the limits.

use picosampler::Chain;
use picosampler::config::{Config, Dialect};

use crate::support::{assert_refused, layers, load};

#[test]
fn a_key_of_one_dialect_decides() {
    let is_transformers = |text| load(text).chain() == Chain::new().greedy();
    assert!(is_transformers(r#"{"max_new_tokens": 9, "top_k": 3}"#));
    assert!(is_transformers(r#"{"pad_token_id": 0, "max_tokens": 9}"#));
    assert!(!is_transformers(r#"{"max_tokens": 9, "top_k": 3}"#));
    assert!(!is_transformers(r#"{"messages": [], "eos_token_id": 2}"#));
}

#[test]
fn it_asks_only_where_the_result_would_differ() {
    for text in [r#"{"temperature": 0.7}"#, "{}", "", "# nothing\n"] {
        assert!(layers(&[text]).unwrap_err().needs_dialect(), "{text}");
        // An earlier layer has settled the defaults.
        layers(&["--top-k 3", text]).unwrap();
    }
    let mixed = r#"{"repeat_last_n": 9, "no_repeat_ngram_size": 2}"#;
    assert!(layers(&[mixed]).unwrap_err().needs_dialect());
    assert!(!layers(&[r#"{"temperature": "hot"}"#]).unwrap_err().needs_dialect());

    let mut config = Config::new();
    config.load(r#"{"top_k": 1}"#, Some("HF".parse().unwrap())).unwrap();
    assert_eq!(config.chain(), Chain::new().greedy());
    assert!("json".parse::<Dialect>().is_err());
}

#[test]
fn other_texts_are_refused() {
    assert_refused("Once upon a time", "", "not JSON, a Modelfile or");
    assert_refused("[0.7]", "", "not a JSON object");
    assert_refused("{\n\"top_k\": 1,\n}", "", "line 2: JSON allows no comma");
    assert_refused("// --temp 1\n{}", "", "line 1: JSON has no comments");
    assert_refused("{\n\"stop\": \"#\" # mine\n}", "", "line 2: JSON has no comments");
    assert_refused("{} {}", "", "trailing");
    assert_refused("{\0}\0", "", "UTF-16");
}

#[test]
fn input_past_a_limit_is_refused() {
    let padded = |len: usize| "--top-k 3".to_owned() + &" ".repeat(len - 9);
    Config::new().load(&padded(Config::MAX_TEXT_BYTES), None).unwrap();
    assert_refused(&padded(Config::MAX_TEXT_BYTES + 1), "", "limit of 4194304 bytes");
    assert_refused(&format!(r#"{{"a": {}"#, "[".repeat(100_000)), "", "limit of 128 levels");
    let keys: String = (0..4096).map(|key| format!(r#""{key}": 0,"#)).collect();
    assert_refused(&format!(r#"{{{keys} "prompt": 0}}"#), "", "limit of 4096 keys");
    assert_refused(&"--other ".repeat(4097), "", "limit of 4096 keys");
    assert_refused(&"PARAMETER a 1\n".repeat(4097), "", "limit of 4096 keys");
}

/// These would stall a reader that goes over the rest of the text for each part.
#[test]
fn a_long_text_of_many_small_parts_is_read() {
    let (lines, words) = ("\n".repeat(1 << 21), "a ".repeat(1 << 19));
    let variables: String = (0..1 << 17).map(|nth| format!(" $V{}", nth % 4000)).collect();
    let texts = [format!("PARAMETER top_k 1{lines}"), "--top-k 1 --x ".repeat(2000) + &words];
    for text in texts.into_iter().chain([format!("--top-k 1{variables}")]) {
        let mut config = Config::new();
        config.load(&text, None).unwrap();
        assert!(config.to_flags().unwrap().starts_with("--top-k 1"));
    }
}
