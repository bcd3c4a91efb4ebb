//! Objects, arrays, strings and the keywords that combine schemas.

use picosampler_schema::{Compiler, WarningKind};

use crate::support::{check, check_with, takes, warned};

#[test]
fn a_declared_key_comes_once_in_order_and_under_no_other_spelling() {
    for key in ["b", "é"] {
        let schema = r#"{"properties": {"K": {"type": "null"}, "a/": {"type": "null"}}}"#;
        let taken = [r#"{"K":null,"a/":null,"KK":1,"a":2,"":3,"\n":4,"😀\u0061":5}"#, "{}"];
        let refused = [
            r#"{"a/":null,"K":null}"#,
            r#"{"K":null,"K":null}"#,
            r#"{"x":1,"K":1}"#,
            r#"{"\u0062":1}"#,
            r#"{"\u00e9":1,"\u0061/":1}"#,
            r#"{"a\/":1}"#,
            r#"{"a/":null,}"#,
        ];
        let fill = |text: &str| text.replace('K', key);
        let compiled = Compiler::new().schema(&fill(schema)).unwrap();
        taken.iter().for_each(|text| assert!(takes(&compiled, fill(text)), "{text}"));
        refused.iter().for_each(|text| assert!(!takes(&compiled, fill(text)), "{text}"));
        assert!(
            !takes(&compiled, b"{\"\xED\xA0\x80\":1}") && !takes(&compiled, b"{\"\xC1\xA2\":1}")
        );
    }
}

#[test]
fn a_repeated_key_neither_counts_nor_undoes_a_condition() {
    let compiled = check(
        r#"{"minProperties": 2}"#,
        &[r#"{"a":1,"b":1}"#],
        &[r#"{"a":1,"a":2}"#, r#"{"a":1,"\u0061":2}"#],
    );
    assert_eq!(warned(&compiled), ["/minProperties"]);
    let schema = r#"{"not": {"additionalProperties": {"type": "null"}}}"#;
    check(schema, &[r#"{"a":null,"b":1}"#], &[r#"{"a":1,"a":null}"#, "{}"]);
}

#[test]
fn keys_that_are_only_required_come_in_any_order() {
    let taken = [r#"{"b":1,"x":1,"a":1}"#, r#"{"a":1,"b":1}"#];
    check(r#"{"required": ["a", "b"]}"#, &taken, &[r#"{"a":1,"a":1}"#, r#"{"a":1,"b":1,"a":1}"#]);
}

#[test]
fn undeclared_keys_can_be_turned_off_but_maps_stay() {
    let schema =
        r#"{"properties": {"map": {"type": "object"}}, "patternProperties": {"^x-": true}}"#;
    let compiled = Compiler::new().undeclared_keys(false).schema(schema);
    check_with(compiled, &[r#"{"map":{"k":1},"x-a":1}"#], &[r#"{"y":1}"#]);
}

#[test]
fn blanks_are_capped() {
    let text = "{\r\n\t\"a\" : [ 1 , { } ]\n}";
    check_with(
        Compiler::new().whitespace(3).any_object(),
        &[text],
        &["{    }", " {}", "{} ", "[]"],
    );
    check_with(Compiler::new().whitespace(0).any_object(), &[r#"{"a":[1," "]}"#], &[r#"{"a": 1}"#]);
}

#[test]
fn a_length_counts_code_points() {
    let taken = [r#""😀é""#, r#""\ud83d\uDE00\n""#, r#""\u0000\/""#];
    let refused =
        [r#""\ud83d\ude00""#, r#""é""#, r#""abc""#, r#""\ud83da""#, r#""\ude00\ud83d""#, "\"a\n\""];
    check(r#"{"type": "string", "minLength": 2, "maxLength": 2}"#, &taken, &refused);
    let long = |length| format!("\"{}\"", "a".repeat(length));
    check(
        r#"{"minLength": 4001, "maxLength": 4002}"#,
        &[&long(4001), &long(4002)],
        &[&long(4000), &long(4003)],
    );
}

#[test]
fn one_of_leaves_out_what_two_branches_share() {
    let compiled = check(
        r#"{"oneOf": [{"type": "integer"}, {"minimum": 2}]}"#,
        &["1", "2.5", "null"],
        &["2", "2.0", "1.5", "2.0000000000000000001"],
    );
    assert!(compiled.warnings().is_empty());
    let schema = r#"{"oneOf": [{"properties": {"a": {"type": "null"}}}, {"required": ["b"]}]}"#;
    check(
        schema,
        &["{}", r#"{"a":1,"b":1}"#],
        &[r#"{"b":1}"#, r#"{"a":null,"b":1}"#, r#"{"a":1}"#],
    );
}

#[test]
fn no_value_is_sure_to_fail_a_format() {
    let compiled = check(r#"{"not": {"type": "string", "format": "date"}}"#, &["1"], &[r#""x""#]);
    assert_eq!(warned(&compiled), ["/not/format"]);
}

#[test]
fn many_conditions_on_one_key_do_not_multiply() {
    let case = |n| {
        format!(
            r#"{{"if": {{"properties": {{"k": {{"const": {n}}}}}}}, "then": {{"required": ["v{n}"]}}}}"#
        )
    };
    let cases: Vec<_> = (0..40).map(case).collect();
    let schema = format!(r#"{{"required": ["k"], "allOf": [{}]}}"#, cases.join(","));
    check(&schema, &[r#"{"k":39,"v39":0}"#, r#"{"k":40}"#], &[r#"{"k":39,"v3":0}"#]);
}

#[test]
fn unique_items_differ_as_values() {
    let compiled = check(
        r#"{"uniqueItems": true, "items": {"enum": [1, 1.0, "a", null]}}"#,
        &[r#"[null,"a",1]"#],
        &["[1,1.0]"],
    );
    assert!(compiled.warnings().is_empty());
    let refused = [r#"["a","\u0061"]"#, "[0,-0]", "[9007199254740992,9007199254740993]"];
    let compiled = check(
        r#"{"uniqueItems": true, "items": {"type": ["string", "integer"]}}"#,
        &[r#"["b","a",2]"#],
        &refused,
    );
    assert_eq!(warned(&compiled), ["/uniqueItems"]);
}

#[test]
fn what_cannot_be_finished_cannot_be_begun() {
    let schema = r##"{"properties": {"loop": {"$ref": "#/$defs/loop"}}, "additionalProperties": false, "type": "object",
        "$defs": {"loop": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/loop"}}}}"##;
    let empty = r#"{"type": "object", "additionalProperties": false}"#;
    assert_eq!(Compiler::new().schema(schema), Compiler::new().schema(empty));
    assert_eq!(check("false", &[], &["", "null"]).warnings()[0].kind(), WarningKind::Unsatisfiable);
}

#[test]
fn each_draft_has_its_own_keywords() {
    let rest = r##""definitions": {"a b": {"id": "#n", "type": "integer"}}, "items": {"$ref": "#/definitions/a%20b", "maximum": 1}"##;
    check(&format!("{{{rest}}}"), &["[1]"], &["[2]"]);
    let draft_4 = r#""$schema": "http://json-schema.org/draft-04/schema#""#;
    let compiled = check(&format!(r#"{{{draft_4}, "const": 1, {rest}}}"#), &["[2]"], &["[null]"]);
    assert_eq!(warned(&compiled), ["/const", "/items/maximum"]);
    check(&format!(r##"{{{draft_4}, "$ref": "#n", {rest}}}"##), &["2"], &["[]"]);
    check(&format!(r#"{{{draft_4}, "minimum": 1, "exclusiveMinimum": true}}"#), &["1.5"], &["1"]);
    check(&format!("{{{}, {rest}}}", draft_4.replace("http", "https")), &["[1]"], &["[2]"]);
}

#[test]
fn a_short_range_of_integers_is_unique_exactly() {
    let schema = |min, max, count| {
        let items = format!(r#"{{"type": "integer", "minimum": {min}, "maximum": {max}}}"#);
        format!(r#"{{"uniqueItems": true, "minItems": {count}, "items": {items}}}"#)
    };
    let days = check(&schema(0, 6, 0), &["[0,6]", "[6,5,4,3,2,1,0]"], &["[6,6]", "[7]", "[1,1.0]"]);
    assert!(days.warnings().is_empty());
    check(&schema(-2, 2, 1), &["[2,-2,0]"], &["[-2,-2]", "[0,-0]", "[-3]"]);
    check(&schema(1, 49, 7), &["[1,2,3,11,21,31,49]"], &["[1,2,3,11,21,31,31]"]);
}

#[test]
fn a_keyword_that_validators_may_ignore_evaluates_nothing() {
    let schema = r#"{"properties": {"a": true}, "unevaluatedProperties": false,
        "dependencies": {"a": {"properties": {"b": true}}}}"#;
    check(schema, &[r#"{"a":1}"#], &[r#"{"a":1,"b":1}"#]);
}
