//! Schemas and grammars in settings.

use picosampler::config::Constraint;

use crate::support::{assert_refused, layers, load};

const SCHEMA: &str = r#"{"properties": {"z": {"const": 1.50}, "a": {"$ref": "/#"}}}"#;

fn constraint(text: &str) -> Option<Constraint> {
    load(text).constraint().cloned()
}

#[test]
fn a_schema_is_carried_as_it_was_written() {
    let quoted = serde_json::to_string(SCHEMA).unwrap();
    for text in [
        r#"{"json_schema": S, "grammar": ""}"#,
        r#"{"json_schema": Q}"#,
        r#"{"response_format": {"type": "json_object", "schema": S}}"#,
        r#"{"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": S}}}"#,
        r#"{"prompt": "", "format": S, "options": {}}"#,
        r#"curl localhost:11434/api/chat -d '{"messages": [], "format": S}'"#,
        "llama-cli -j 'S'",
    ] {
        let text = text.replace('S', SCHEMA).replace('Q', &quoted);
        assert_eq!(constraint(&text), Some(Constraint::Schema(SCHEMA.into())), "{text}");
        assert_eq!(load(&text).warnings(), [""; 0]);
    }
}

#[test]
fn the_other_forms() {
    use Constraint::*;
    for (text, expected) in [
        (r#"{"response_format": {"type": "json_object"}}"#, Schema(r#"{"type":"object"}"#.into())),
        (r#"{"model": "a", "format": "json"}"#, Schema(r#"{"type":"object"}"#.into())),
        (r#"{"json_schema": {}}"#, Schema("{}".into())),
        (r#"{"grammar": "root ::= \"a\"\n"}"#, Grammar("root ::= \"a\"\n".into())),
        (r#"--grammar 'root ::= "\n"'"#, Grammar(r#"root ::= "\n""#.into())),
        ("--grammar-file a.gbnf", GrammarFile("a.gbnf".into())),
        ("-jf a.json", SchemaFile("a.json".into())),
    ] {
        assert_eq!(constraint(text), Some(expected), "{text}");
    }
}

#[test]
fn a_later_layer_keeps_replaces_or_removes_it() {
    let after = |text| layers(&["-j {}", text]).unwrap().constraint().cloned();
    assert_eq!(after(r#"{"grammar": null}"#), Some(Constraint::Schema("{}".into())));
    assert_eq!(after(r#"{"grammar": "a"}"#), Some(Constraint::Grammar("a".into())));
    assert_eq!(after(r#"{"response_format": {"type": "text"}}"#), None);
}

#[test]
fn faults_name_the_key() {
    assert_refused(r#"{"json_schema": {}, "grammar": "a"}"#, "grammar", "keep only one");
    assert_refused(r#"{"json_schema": [1]}"#, "json_schema", "a JSON Schema");
    assert_refused(r#"{"grammar": 3}"#, "grammar", "a string");
    assert_refused(r#"{"grammar": "a", "grammar_lazy": true}"#, "grammar_lazy", "trigger");
    for format in [r#"{"type": "yaml"}"#, r#"{"type": "json_schema"}"#, r#""json""#] {
        assert_refused(&format!(r#"{{"response_format": {format}}}"#), "response_format", "type");
    }
}
