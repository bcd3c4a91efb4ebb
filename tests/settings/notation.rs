//! Chains through serde. The samples are frozen: later releases must read and write them as they are.

use picosampler::{Chain, Stage};

use crate::invariants::of_encoded_chain;

/// Between them, every stage.
fn chains() -> [Chain; 8] {
    let new = Chain::new();
    let edits =
        new.mask().logit_bias().softcap(30.0).penalties(Chain::WHOLE_HISTORY, 1.1, 0.5, -0.25);
    let edits = edits.dry(0.8, 1.75, 2, 128).no_repeat_ngram(3).no_repeat_ngram(2).last_n(16);
    let cuts = new.top_n_sigma(1.5).top_k(40).tail_free(0.9).typical(0.8).top_p(0.95).min_keep(2);
    [
        edits.temperature(0.7).dynamic_temperature(0.8, 0.5, 1.0).custom(3).dist(),
        cuts.min_p(0.05).top_a(0.2).epsilon(0.001).eta(0.002).xtc(0.5, 0.1).greedy(),
        new.gumbel(),
        new.mirostat(5.0, 0.1, 100),
        new.mirostat_v2(4.0, 0.2),
        new.adaptive_p(0.5, 0.9),
        new.custom_selector(),
        Chain::llama_cpp(),
    ]
}

#[test]
fn the_frozen_json_is_read_and_written() {
    let lines: Vec<_> = include_str!("chains.v1.jsonl").lines().collect();
    assert_eq!(chains().map(|chain| serde_json::to_string(&chain).unwrap())[..], lines);
    for (line, chain) in lines.iter().zip(chains()) {
        assert_eq!(serde_json::from_str::<Chain>(line).unwrap(), chain);
        let stages: Vec<Stage> = serde_json::from_str(line).unwrap();
        assert!(chain.stages().eq(&stages));
    }
}

#[test]
fn the_frozen_compact_form_is_read_and_written() {
    let frozen = include_bytes!("chains.v1.postcard");
    assert_eq!(postcard::to_slice(&chains(), &mut [0; 1024]).unwrap(), frozen);
    assert_eq!(postcard::from_bytes(frozen), Ok(chains()));
    (0..frozen.len()).for_each(|start| of_encoded_chain(&frozen[start..]));
}

#[test]
fn keys_come_in_any_order_and_empty_lists_are_passed_over() {
    let text = r#"[{"bias": [], "stage": "logit_bias"}, {"p": 1, "stage": "top_p"},
        {"stage": "top_k", "k": -1}, {"stage": "no_repeat_ngram", "n": 2.0, "last_n": -1},
        {"stage": "dist"}]"#;
    let expected = Chain::new().logit_bias().top_p(1.0).top_k(0).no_repeat_ngram(2).dist();
    assert_eq!(serde_json::from_str::<Chain>(text).unwrap(), expected);
}

#[test]
fn decoding_validates() {
    for (stage, cause) in [
        (r#""top_p", "p": 1.5"#, "top_p"),
        (r#""temperature", "t": "nan""#, "temperature"),
        (r#""top_k""#, "top_k needs k"),
        (r#""top_k", "k": 1.5"#, "top_k cannot take this k"),
        (r#""top_k", "k": "all""#, "top_k cannot take this k"),
        (r#""top_k", "k": 1, "k": 2"#, "duplicate field `k`"),
        (r#""top_k", "k": 1, "min_keep": 2"#, "unknown field `min_keep`"),
        (r#""custom", "slot": 256"#, "slot"),
        (r#""beam""#, "beam"),
        (r#""logit_bias", "bias": [[1, 2]]"#, "holds no bias"),
    ] {
        let stage = format!(r#"{{"stage": {stage}}}"#);
        let alone = serde_json::from_str::<Stage>(&stage).unwrap_err();
        let inside = serde_json::from_str::<Chain>(&format!(r#"[{stage}, {{"stage": "dist"}}]"#));
        for error in [alone, inside.unwrap_err()] {
            assert!(error.to_string().contains(cause), "{stage}: {error}");
        }
    }
    let repeated = |stage, times| format!("[{}]", vec![stage; times].join(","));
    let (dist, mask) = (r#"{"stage": "dist"}"#, r#"{"stage": "mask"}"#);
    for text in [repeated(dist, 0), repeated(dist, 2), repeated(mask, 1), repeated(mask, 17)] {
        assert!(serde_json::from_str::<Chain>(&text).is_err(), "{text}");
    }
    assert!(serde_json::to_string(&Chain::new().min_keep(1).dist()).is_err());
}

#[test]
fn a_stage_displays_its_values() {
    let chain = Chain::new().top_p(1.0).min_p(0.1).min_keep(2).no_repeat_ngram(2).dist();
    let labels: Vec<_> = chain.stages().map(Stage::to_string).collect();
    assert_eq!(
        labels,
        ["top_p 1.0", "min_p p=0.1 min_keep=2", "no_repeat_ngram n=2 last_n=all", "dist"]
    );
}
