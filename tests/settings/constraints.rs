//! Schemas and grammars in settings.

use picosampler::config::Constraint;

use crate::support::{assert_warns, layers, load};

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
        r#"{"json_schema": S, "response_format": {"type": "json_object"}}"#,
        r#"{"response_format": {"type": "json_object"}, "json_schema": S}"#,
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
fn a_schema_format_without_its_schema_is_any_object() {
    for rest in ["", r#", "json_schema": {"name": "a"}"#, r#", "json_schema": null"#] {
        let text = format!(r#"{{"response_format": {{"type": "json_schema"{rest}}}}}"#);
        assert_eq!(constraint(&text), Some(Constraint::Schema(r#"{"type":"object"}"#.into())));
        assert_warns(&text, "response_format has no json_schema.schema");
    }
}

#[test]
fn one_that_cannot_be_read_is_left_out_with_a_warning() {
    for (text, key) in [
        (r#"{"json_schema": [1]}"#, "json_schema"),
        (r#"{"grammar": 3}"#, "grammar"),
        (r#"{"grammar": "a", "grammar_lazy": true}"#, "grammar"),
        (r#"{"response_format": {"type": "structural_tag"}}"#, "response_format"),
        (r#"{"response_format": "json"}"#, "response_format"),
        (r#"{"options": {}, "format": "markdown"}"#, "format"),
        (r#"llama-cli --grammar "$(cat a.gbnf)""#, "--grammar"),
        ("llama-cli --grammar-file $HOME/a.gbnf", "--grammar-file"),
        ("llama-cli -j schema.json", "-j"),
    ] {
        assert_eq!(constraint(text), None, "{text}");
        assert_warns(text, key);
        assert!(load(text).warnings()[0].contains("is left out"), "{text}");
    }
}

#[test]
fn of_two_the_one_that_llama_cpp_follows_is_kept() {
    let (grammar, schema) = (Constraint::Grammar("a".into()), Constraint::Schema("{}".into()));
    for (text, kept, warning) in [
        (r#"{"json_schema": {}, "grammar": "a"}"#, &grammar, "a schema or grammar is left out"),
        (r#"{"grammar": "a", "json_schema": {}}"#, &grammar, "json_schema is left out"),
        ("--grammar a -j {}", &schema, "a schema or grammar is left out: -j wins"),
    ] {
        assert_eq!(constraint(text).as_ref(), Some(kept));
        assert_warns(text, warning);
    }
}
