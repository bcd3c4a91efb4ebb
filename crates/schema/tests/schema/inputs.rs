//! Choices, tools and thinking.

use picosampler_schema::{Calls, Compiler};

use crate::support::check_with;

const TOOLS: &str = r##"[
    {"type": "function", "function": {"name": "add", "parameters": {
        "properties": {"n": {"$ref": "#/$defs/n"}}, "required": ["n"], "$defs": {"n": {"type": "integer"}}}}},
    {"name": "add_note", "input_schema": {
        "properties": {"n": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "string"}}}},
    {"name": "wait"}
]"##;
const ADD: &str = r#"<c>
{"name": "add", "arguments": {"n": 1}}
</c>"#;
const NOTE: &str = r#"<c>{"name":"add_note","arguments":{"n":"</c>"}}</c>"#;
const CALLS: Calls<'_> = Calls::between("<c>", "</c>");

#[test]
fn a_choice_is_one_of_its_texts() {
    check_with(Compiler::new().choice(&["", "a\"", "a\"é"]), &["", "a\"", "a\"é"], &["a", "é"]);
    assert!(Compiler::new().choice(&[]).is_err());
}

#[test]
fn a_tools_name_picks_its_schema() {
    let taken = [
        "No call <c.",
        &format!("So <<{ADD}{NOTE} Done."),
        r#"<c>{"name":"wait","arguments":{}}</c>"#,
    ];
    let refused = [
        "<c>",
        &ADD.replace('1', "\"\""),
        &ADD.replace("add", "sub"),
        &ADD.replace("add", "wait"),
        &ADD.replace(r#"{"n": 1}"#, "1"),
        &ADD.replace("</c>", ""),
    ];
    check_with(Compiler::new().tools(TOOLS, CALLS), &taken, &refused);
}

#[test]
fn calls_can_be_required_or_single() {
    let (tools, two) = (|calls| Compiler::new().tools(TOOLS, calls), format!("{ADD}\n{NOTE}"));
    check_with(tools(CALLS.required(true)), &[ADD, &two], &["", &format!("So {ADD}")]);
    check_with(tools(CALLS.parallel(false)), &["", &format!("So {ADD}")], &[&two]);
    check_with(
        tools(Calls::between("", "").required(true)),
        &[r#"{"name":"wait","arguments":{}}"#],
        &[ADD],
    );
}

#[test]
fn a_faulty_list_is_refused_at_its_place() {
    let lists = [
        ("[]", ""),
        (r#"{"tools": [{"function": {}}]}"#, "/tools/0/function"),
        (r#"[{"name": "a"}, {"name": "a"}]"#, "/1/name"),
        (r#"[{"name": "a", "parameters": {"type": "string"}}]"#, "/0/parameters"),
        (
            r##"[{"name": "a"}, {"name": "b", "parameters": {"required": ["x"], "properties": {"x": {"$ref": "#"}}, "type": "object"}}]"##,
            "/1/parameters",
        ),
    ];
    for (list, pointer) in lists {
        assert_eq!(Compiler::new().tools(list, CALLS).unwrap_err().pointer(), pointer);
    }
    assert!(Compiler::new().tools(TOOLS, Calls::between("", "")).is_err());
}

#[test]
fn thinking_is_free_and_the_answer_is_not() {
    let compiled = Compiler::new().schema_after("</think>", r#"{"type": "boolean"}"#);
    check_with(
        compiled,
        &["Hm, {</thin</think>\n\ntrue"],
        &["true", "</think>1", "</think>x</think>true"],
    );
}
