//! `compile` and `generate` with a JSON Schema, a pattern, a choice or tools.

use std::fs;

use picosampler_schema::{Calls, Compiler};
use serde_json::{Value, from_str};

use crate::command::{assert_refused, command, stdout};
use crate::tables::{save, table_of};

const PERSON: &str = r#"{"type": "object", "required": ["name", "age"], "additionalProperties": false,
"properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 18, "maximum": 99}}}"#;
const TOOLS: &str = r#"[{"type": "function", "function": {"name": "wait"}}]"#;

#[track_caller]
fn assert_is_person(text: &str) {
    let person: Value = from_str(text).unwrap();
    assert!(
        person["name"].is_string() && (18..=99).contains(&person["age"].as_u64().unwrap()),
        "{text}"
    );
}

#[test]
fn a_schema_compiles_from_any_encoding() {
    assert_eq!(
        table_of("compile", "person.JSON", PERSON),
        Compiler::new().schema(PERSON).unwrap().as_bytes()
    );
}

#[test]
fn each_flag_reaches_the_compiler() {
    let (compiler, open) = (Compiler::new(), r#"{"properties": {"a": {"multipleOf": 0.1}}}"#);
    let calls = Calls::between("[", "]").required(true).parallel(false);
    let cases = [
        (format!("-j '{open}' --no-undeclared-keys"), compiler.undeclared_keys(false).schema(open)),
        (format!("-j '{open}' --decimal-multiples"), compiler.decimal_multiples(true).schema(open)),
        ("--json-object --whitespace=3".into(), compiler.whitespace(3).any_object()),
        (
            "--json-schema true --compact --after X".into(),
            compiler.whitespace(0).schema_after("X", "true"),
        ),
        ("--regex a=b+ --regex-flags i".into(), compiler.pattern("a=b+", "i")),
        ("--choice yes --choice --no".into(), compiler.choice(&["yes", "--no"])),
        (
            format!("--tools '{TOOLS}' --begin [ --end ] --required --single"),
            compiler.tools(TOOLS, calls),
        ),
    ];
    for (flags, expected) in cases {
        let target = save("flags.bin", "");
        stdout(&format!("compile {flags} {target:?}"));
        assert_eq!(fs::read(target).unwrap(), expected.unwrap().as_bytes(), "{flags}");
    }
}

#[test]
fn generated_json_is_finished_within_the_limit() {
    let path = save("limit.json", PERSON);
    for (seed, length) in
        (1..).zip(["-n 20", "-n 30", "", "-n 40 --ignore-eos", "-n -1 --max-new-tokens 25"])
    {
        assert_is_person(&stdout(&format!(
            "generate --json-schema {path:?} --seed {seed} {length}"
        )));
    }
    assert_refused(&format!("generate --json-schema {path:?} -n 3"), 1, "raise -n");
    assert_eq!(stdout("generate --choice a -n 1"), "a");
}

#[test]
fn a_request_brings_its_schema_or_grammar() {
    let requests = [
        format!(r#"{{"max_tokens": 30, "json_schema": {PERSON}}}"#),
        format!(r#"{{"model": "m", "format": {PERSON}, "options": {{"num_predict": 30}}}}"#),
        format!(
            r#"{{"response_format": {{"type": "json_schema", "json_schema": {{"schema": {PERSON}}}}}}}"#
        ),
    ];
    for request in requests {
        let path = save("schema-request.json", request);
        assert_is_person(&stdout(&format!("generate --config {path:?}")));
        assert_eq!(
            stdout(&format!("generate --config {path:?} --grammar-text 'root ::= \"a\"'")),
            "a"
        );
    }
    let path = save("grammar-request.json", r#"{"grammar": "root ::= \"b\""}"#);
    assert_eq!(stdout(&format!("generate --config {path:?}")), "b");
    assert_eq!(stdout(&format!("generate --config {path:?} --regex c")), "c");
}

#[test]
fn refusals_and_warnings_name_their_place() {
    assert_refused(
        r#"compile -j '{"items": {"pattern": "(?<=a)"}}'"#,
        1,
        "/items/pattern: lookbehind",
    );
    assert_refused("compile missing.json", 1, "missing.json");
    assert_refused("compile --regex a --compact", 2, "nothing to act on");
    assert_refused("compile --regex a --root b", 2, "for GBNF");
    assert_refused("compile --regex a --json-object", 2, "give one");
    assert_refused("generate --json-object --grammar grammars/json.gbnf", 2, "either");
    let output = command(r#"compile -j '{"format": "colour"}'"#).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning: the schema: /format: "));
}
