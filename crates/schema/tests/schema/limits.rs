//! Input that is malformed, or that would take without end.

use picosampler_schema::{Compiler, ErrorKind};

use crate::support::{assert_refused, check, warned};

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn a_refusal_points_to_its_keyword() {
    assert_refused("{", ErrorKind::NotJson, "");
    assert_refused(
        r#"{"properties": {"a/~": {"type": "text"}}}"#,
        ErrorKind::Invalid,
        "/properties/a~1~0/type",
    );
    assert_refused(
        r#"{"anyOf": [true, {"minItems": -1}]}"#,
        ErrorKind::Invalid,
        "/anyOf/1/minItems",
    );
    assert_refused(r#"{"items": 3}"#, ErrorKind::Invalid, "/items");
    assert_refused(r#"{"multipleOf": 0}"#, ErrorKind::Invalid, "/multipleOf");
    assert_refused(r#"{"items": {"$ref": "other.json"}}"#, ErrorKind::Reference, "/items/$ref");
    assert_refused(r##"{"$ref": "#/$defs/missing"}"##, ErrorKind::Reference, "/$ref");
    assert_refused(r##"{"anyOf": [{"$ref": "#"}]}"##, ErrorKind::Reference, "");
    assert_refused(r#"{"not": {"uniqueItems": true}}"#, ErrorKind::Unsupported, "/not/uniqueItems");
}

#[test]
fn only_an_unknown_format_is_warned_of() {
    let schema = "\u{feff}{\"x-own\": {\"type\": 1}, \"title\": 2,\r\n\"format\": \"colour\", \"type\": \"string\"}";
    assert_eq!(warned(&check(schema, &[r#""x""#], &["1"])), ["/format"]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let pairs = listed(40, |it| format!(r#""a{it}": ["b{it}"]"#));
    let keys = ["a", "b"].map(|side| listed(40, |it| format!(r#""{side}{it}": true"#))).join(",");
    let choices = listed(40, |it| {
        format!(
            r#"{{"anyOf": [{{"properties": {{"a{it}": false}}}}, {{"properties": {{"b{it}": false}}}}]}}"#
        )
    });
    let schemas = [
        format!("{}true{}", r#"{"not":"#.repeat(129), "}".repeat(129)),
        format!("true{}", " ".repeat(Compiler::MAX_TEXT_BYTES)),
        format!(r#"{{"properties": {{{keys}}}, "dependentRequired": {{{pairs}}}}}"#),
        format!(r#"{{"allOf": [{choices}]}}"#),
        r#"{"pattern": "a.{40}$"}"#.into(),
        r#"{"pattern": "(((){9999}){9999}){9999}"}"#.into(),
        r#"{"pattern": "^(ab)*$", "minLength": 1e9}"#.into(),
    ];
    for schema in schemas {
        assert_eq!(
            Compiler::new().schema(&schema).unwrap_err().kind(),
            ErrorKind::TooLarge,
            "{schema:.60}"
        );
    }
}

#[test]
fn what_is_large_but_simple_compiles() {
    check(
        &format!(r#"{{"enum": [{}]}}"#, listed(10_000, |it| format!("\"w{it}\""))),
        &[r#""w9999""#],
        &[r#""w""#],
    );
    check(
        &format!(r#"{{"oneOf": [{}]}}"#, listed(300, |it| format!(r#"{{"const": "w{it}"}}"#))),
        &[r#""w299""#],
        &["1"],
    );
    let link =
        |it| format!(r##""{it}": {{"type": "array", "items": {{"$ref": "#/$defs/{}"}}}}"##, it + 1);
    check(
        &format!(r##"{{"$ref": "#/$defs/0", "$defs": {{{}, "2000": true}}}}"##, listed(2000, link)),
        &["[[]]"],
        &["[1]"],
    );
    let twice = |it| {
        format!(
            r##""{it}": {{"allOf": [{{"$ref": "#/$defs/{0}"}}, {{"$ref": "#/$defs/{0}"}}]}}"##,
            it + 1
        )
    };
    check(
        &format!(
            r##"{{"$ref": "#/$defs/0", "$defs": {{{}, "40": {{"type": "null"}}}}}}"##,
            listed(40, twice)
        ),
        &["null"],
        &["1"],
    );
}

#[test]
fn a_long_text_costs_each_time_that_it_is_used() {
    let long = "a".repeat(400_000);
    let keys = |schema: &str| listed(3000, |it| format!(r#""{it}": {schema}"#));
    let all = |schema: &str| listed(3000, |_| schema.into());
    let [uses, aliases] =
        [r##"{"$ref": "#/x", "type": "string"}"##, r##"{"$ref": "#/x"}"##].map(keys);
    let (patterns, unknown) = (all(r#"{"pattern": "a"}"#), keys(r#"{"format": "?"}"#));
    let schemas = [
        format!(r#"{{"allOf": [{{"const": "{long}"}}, {patterns}]}}"#),
        format!(r#"{{"x": {{"const": "{long}"}}, "properties": {{{uses}}}}}"#),
        format!(
            r##"{{"{long}": {{}}, "x": {{"$ref": "#/{long}"}}, "properties": {{{aliases}}}}}"##
        ),
    ];
    for schema in schemas {
        assert_eq!(
            Compiler::new().schema(&schema).err().map(|it| it.kind()),
            Some(ErrorKind::TooLarge)
        );
    }
    // Each warning's pointer has the long key.
    let schema = format!(r##"{{"$ref": "#/{long}", "{long}": {{"properties": {{{unknown}}}}}}}"##);
    assert_refused(&schema, ErrorKind::TooLarge, "");
}
