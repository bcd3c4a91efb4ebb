//! Requests to llama.cpp's server, and OpenAI-style ones.

use crate::support::{assert_refused, assert_warns, flags, load};

fn request(fields: &str) -> String {
    format!(r#"{{"prompt": "", {fields}}}"#)
}

#[test]
fn each_key_is_its_flag() {
    for (key, flag) in [
        ("dynatemp_range dynatemp_exponent", "--dynatemp-range --dynatemp-exp"),
        ("top_k top_n_sigma top_a min_keep", "--top-k --top-nsigma --top-a --min-keep"),
        ("repeat_penalty frequency_penalty", "--repeat-penalty --frequency-penalty"),
        ("presence_penalty repeat_last_n", "--presence-penalty --repeat-last-n"),
        ("dry_multiplier dry_base", "--dry-multiplier --dry-base"),
        ("dry_multiplier dry_allowed_length", "--dry-multiplier --dry-allowed-length"),
        ("dry_multiplier dry_penalty_last_n", "--dry-multiplier --dry-penalty-last-n"),
        ("mirostat mirostat_tau mirostat_eta", "--mirostat --mirostat-ent --mirostat-lr"),
    ] {
        let fields = key.split(' ').zip(2..).map(|(key, value)| format!(r#""{key}": {value}"#));
        let words = flag.split(' ').zip(2..).map(|(flag, value)| format!("{flag} {value}"));
        let text = request(&fields.collect::<Vec<_>>().join(","));
        assert_eq!(flags(&text), words.collect::<Vec<_>>().join(" "));
    }
    let text = r#""typical_p": 0.5, "tfs_z": 0.6, "xtc_probability": 0.7, "xtc_threshold": 0.2,
        "ignore_eos": true, "dry_sequence_breakers": ["\n", "", "it's"]"#;
    assert_eq!(
        flags(&request(text)),
        "--typical 0.5 --tfs 0.6 --xtc-probability 0.7 --xtc-threshold 0.2 \
         --dry-sequence-breaker '\\n' --dry-sequence-breaker 'it\\x27s' --ignore-eos"
    );
}

#[test]
fn numbers_may_be_written_in_many_ways() {
    for value in ["20", "20.0", "2e1", r#""20""#, r#"" 20 ""#, r#"1, "top_k": 20"#] {
        assert_eq!(flags(&request(&format!(r#""top_k": {value}"#))), "--top-k 20");
    }
    assert_eq!(load(&request(r#""seed": 18446744073709551615"#)).seed(), Some(u64::MAX));
    assert_eq!(flags(&request(r#""seed": "-1", "top_k": 3, "top_k": null"#)), "");
}

#[test]
fn an_order_is_a_list_of_names_or_a_string_of_letters() {
    for order in [r#"["Temperature", "top-k"]"#, r#""tk""#, r#""temperature;top_k""#] {
        let text = request(&format!(r#""samplers": {order}"#));
        assert_eq!(flags(&text), "--samplers 'temperature;top_k'");
    }
}

#[test]
fn a_bias_has_several_forms() {
    for bias in
        [r#"{"9": false, "2": "1.5", "Hi": -1}"#, r#"[[2, 1.5], ["Hi", -1], [9, -Infinity]]"#]
    {
        let config = load(&request(&format!(r#""logit_bias": {bias}"#)));
        assert_eq!(config.bias(), [(2, 1.5), (9, f32::NEG_INFINITY)]);
        assert_eq!(config.text_bias(), [("Hi".into(), -1.0)]);
    }
    let config = load(&request(r#""logit_bias": [["42", 1], [42, 2]]"#));
    assert_eq!(
        (&config.bias()[..], config.text_bias()),
        (&[(42, 2.0)][..], &[("42".into(), 1.0)][..])
    );
    assert_eq!(
        load(&request(r#""logit_bias": {"3": 1, "1": 1, "3": 2}"#)).bias(),
        [(1, 1.0), (3, 2.0)]
    );
    for bias in ["[1, 2]", "[[1, true]]", "[[1.5, 1]]", r#"{"-1": 1}"#, "[[1, NaN]]", "3", "[[1]]"]
    {
        assert_refused(&request(&format!(r#""logit_bias": {bias}"#)), "logit_bias", "expected");
    }
}

#[test]
fn stops_and_lengths() {
    let config = load(&request(r#""stop": "\n", "max_tokens": 9, "stop_token_ids": [4]"#));
    assert_eq!((config.stops(), config.max_tokens()), (&["\n".into()][..], Some(9)));
    assert_eq!(config.end_tokens(), [4]);
    let config = load(&request(r#""stop": ["a", "", "NaN"], "n_predict": -1"#));
    assert_eq!((config.stops(), config.max_tokens()), (&["a".into(), "NaN".into()][..], None));
}

#[test]
fn other_keys_are_ignored_whatever_they_hold() {
    let others = r#""top_k": 40, "messages": [{"content": "\ud83d", "n": 1e999}], "store": true,
        "speed": 1, "top_logprobs": 3, "n_keep": 1, "n_probs": 2, "penalize_nl": false,
        "response_format": {"type": "text"}, "num_beams": 1, "do_sample": true, "tools": []"#;
    assert_eq!(flags(&request(others)), "");
}

#[test]
fn another_engines_key_is_never_dropped_in_silence() {
    assert_refused(
        &request(r#""repetition_penalty": 1.1"#),
        "repetition_penalty",
        "repeat_penalty",
    );
    let both = r#""repetition_penalty": 1.1, "repeat_penalty": 1.1"#;
    assert_eq!(flags(&request(both)), "--repeat-penalty 1.1");
    assert_eq!(flags(&request(r#""repetition_penalty": 1.0, "top_k": 40"#)), "");
    for field in [
        r#""no_repeat_ngram_size": 3"#,
        r#""do_sample": false"#,
        r#""max_length": 80"#,
        r#""max_new_tokens": 80"#,
        r#""stop_sequence": ["a"]"#,
        r#""maxOutputTokens": 80"#,
        r#""max_tokens": "lots""#,
        r#""rep_pen_slope": 0.7"#,
        r#""guided_regex": "a+""#,
        r#""options": {"temperature": 0}"#,
    ] {
        let key = field.split('"').nth(1).unwrap();
        assert_warns(&request(&format!(r#""top_k": 1, {field}"#)), &format!("{key} is left out"));
    }
}

#[test]
fn faults_name_the_key() {
    for (key, value, cause) in [
        ("temperature", "-1", "at least 0"),
        ("temperature", "true", "'true'"),
        ("temperature", "[0.7]", "'[0.7]'"),
        ("temperature", r#""0,7""#, "'0,7'"),
        ("temperature", r#""""#, "expected"),
        ("temperature", "1e999", "finite"),
        ("top_p", "NaN", "from 0 to 1"),
        ("top_k", "0.5", "whole"),
        ("ignore_eos", "1", "true or false"),
        ("stop", "[1]", "strings"),
        ("samplers", r#"["top_k", "infill"]"#, "'infill'"),
        ("Temperature", "1", "write temperature"),
        ("temp", "1", "write temperature"),
        ("topP", "1", "write top_p"),
        ("frequence_penalty", "1", "write frequency_penalty"),
        ("rep_pen", "1.15", "write repeat_penalty"),
        ("sampler_order", "[6, 0]", "write samplers"),
        ("max_token", "9", "write n_predict"),
        ("stops", "[]", "write stop"),
        ("use_beam_search", "true", "beam search"),
        ("skew", "0.3", "no stage"),
    ] {
        assert_refused(&request(&format!(r#""{key}": {value}"#)), key, cause);
    }
}

#[test]
fn of_several_lengths_llama_cpps_own_wins_wherever_it_stands() {
    for fields in [
        r#""n_predict": 9, "max_tokens": 50"#,
        r#""max_tokens": 50, "n_predict": 9, "max_completion_tokens": 60"#,
        r#""max_completion_tokens": 9, "max_tokens": 50, "n_predict": null"#,
        r#""max_tokens": 0.9e1"#,
    ] {
        assert_eq!(load(&request(fields)).max_tokens(), Some(9), "{fields}");
    }
}

#[test]
fn a_string_is_unescaped_as_serde_json_does_it() {
    let stop = r#""\"\\\/\b\f\n\r\t\u00e9\uD83D\ude00é😀\\u0041""#;
    let expected: String = serde_json::from_str(stop).unwrap();
    assert_eq!(
        load(&request(&format!(r#""st\u006fp" : [ {stop} , "]" ]"#))).stops(),
        [&expected, "]"]
    );
    assert_refused(&request(r#""stop": "\ud83d""#), "stop", "strings");
}

#[test]
fn outside_ollama_a_format_may_mean_anything() {
    assert_eq!(flags(r#"{"prompt": "", "format": "markdown", "top_k": 3}"#), "--top-k 3");
}

#[test]
fn keep_alive_marks_a_request_as_ollamas() {
    let config = load(r#"{"model": "a", "prompt": "", "keep_alive": "5m"}"#);
    assert_eq!(config.to_flags().unwrap(), "--top-p 0.9 --min-p 0");
}

#[test]
fn a_method_that_does_not_run_gets_a_warning() {
    assert_warns(r#"{"smoothing_factor": 0.3, "samplers": ["top_k"]}"#, "smoothing_factor is left");
    assert_warns(r#"{"smoothing_factor": 0.3, "mirostat": 2}"#, "smoothing_factor is left");
    assert_warns(r#"{"prompt": "", "logits_processors": ["a"]}"#, "logits_processors is left");
}
