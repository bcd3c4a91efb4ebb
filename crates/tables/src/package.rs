//! What the npm package knows of the stages.

use std::collections::HashSet;

use picosampler::Chain;
use picosampler::declared::{
    Declaration, FIRST_LATER_STAGE, Kind, MOST_PARAMETERS, Parameter, Role, STAGES,
};
use serde_json::{Value, json};

use crate::prose::without_links;

/// A stage's keys in JavaScript. A custom stage has functions instead, which are written by hand.
fn keys(row: &Declaration) -> impl Iterator<Item = &Parameter> {
    row.parameters.iter().chain(row.lists).filter(|_| !row.is_custom())
}

/// What `js/stages.ts` calls a kind, and its type.
pub fn in_typescript(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Finite | Kind::Probability | Kind::NotNegative | Kind::Positive | Kind::Degree => {
            ("real", "number")
        }
        Kind::Count | Kind::Length | Kind::MinKeep | Kind::Slot => ("count", "number"),
        Kind::Limit => ("limit", "number"),
        Kind::Window => ("window", "HistoryWindow"),
        Kind::Budget => ("window", "number"),
        Kind::Bias => ("bias", "Bias"),
        Kind::Tokens => ("tokens", "Token | Tokens"),
        Kind::Breakers | Kind::Sequences | Kind::Positions => ("sequences", "readonly Tokens[]"),
        Kind::SequenceBias => ("weighted", "readonly (readonly [Tokens, BiasValue])[]"),
        Kind::Texts => ("texts", "readonly string[]"),
    }
}

/// The literal that stands in for a parameter that is left out.
fn default(parameter: &Parameter) -> Option<String> {
    match (in_typescript(parameter.field.kind).0, parameter.default) {
        _ if parameter.list.is_some() => Some("[]".into()),
        ("window", Some(all)) if all == f64::from(Chain::WHOLE_HISTORY) => Some(r#""all""#.into()),
        (_, default) => default.map(|number| number.to_string()),
    }
}

/// The tables that `js/stages.ts` and `js/full.ts` read: the first release's rows, and the others.
pub fn tables() -> [String; 2] {
    let names = Vec::from_iter(STAGES.iter().map(Declaration::name));
    let first = format!("export const MOST_PARAMETERS = {MOST_PARAMETERS};\n");
    let later = format!("export const ORDER = {names:?};\n");
    [
        table(|code| code < FIRST_LATER_STAGE) + &first,
        table(|code| code >= FIRST_LATER_STAGE) + &later,
    ]
}

fn table(has_code: fn(u32) -> bool) -> String {
    let mut text = String::from(
        "import type { Row } from \"../stages.js\";\n\nexport const ROWS: Record<string, Row> = {\n",
    );
    for row in STAGES.iter().filter(|row| has_code(row.code)) {
        let parameters = keys(row).map(|parameter| {
            let (key, option) = (parameter.field.name, parameter.spelling.option());
            let kind = in_typescript(parameter.field.kind).0;
            let default = default(parameter).map(|it| format!(", {it}")).unwrap_or_default();
            let code = parameter.list.map(|it| format!(", {}", it.code())).unwrap_or_default();
            format!("[{key:?}, {kind:?}, {option:?}{default}{code}]")
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let selects = if row.role == Role::Selector { ", true" } else { "" };
        text += &format!("  {}: [{}, [{parameters}]{selects}],\n", row.name(), row.code);
    }
    text + "};\n\n"
}

/// The types of the stages and of their options.
pub fn types() -> String {
    let mut text = String::from(
        "import type { Bias, BiasValue, HistoryWindow, Token, Tokens } from \"../types.js\";\n\n\
         /** A stage that is plain JSON. */\nexport type BuiltInStage =",
    );
    for row in STAGES.iter().filter(|row| !row.is_custom()) {
        let (about, name) = (without_links(row.about) + needs(row), row.name());
        text += &format!("\n  | {{\n      /** {about} */\n      stage: {name:?};\n");
        for parameter in keys(row) {
            text +=
                &property("      ", parameter.field.name, default(parameter).is_some(), parameter);
        }
        text += "    }";
    }
    text +=
        ";\n\n/** The options that set the stages' values. */\nexport interface StageOptions {\n";
    let mut seen = HashSet::from([""]);
    for parameter in STAGES.iter().flat_map(keys).filter(|it| seen.insert(it.spelling.option())) {
        text += &property("  ", parameter.spelling.option(), true, parameter);
    }
    text + "}\n"
}

/// What an editor shows after a stage's description.
fn needs(row: &Declaration) -> &'static str {
    if row.code < FIRST_LATER_STAGE { "" } else { " It needs `import \"picosampler/full\"`." }
}

fn property(indent: &str, name: &str, is_optional: bool, parameter: &Parameter) -> String {
    let default = default(parameter).map(|it| format!(" `{it}` by default.")).unwrap_or_default();
    let (mark, type_name) =
        (if is_optional { "?" } else { "" }, in_typescript(parameter.field.kind).1);
    format!("{indent}/** {}{default} */\n{indent}{name}{mark}: {type_name};\n", parameter.about)
}

/// The rows, for the JavaScript tests to go through.
pub fn for_tests() -> Value {
    let row = |row: &Declaration| {
        let parameters = row.parameters.iter().map(|parameter| {
            json!({
                "key": parameter.field.name,
                "isReal": parameter.field.kind.is_real(),
                "example": parameter.example,
                "least": parameter.slider.map_or(0.0, |(least, ..)| least),
                "hasSlider": parameter.slider.is_some(),
                "option": parameter.spelling.option(),
                "request": parameter.spelling.request,
            })
        });
        let lists = row.lists.iter().map(|list| {
            json!({
                "key": list.field.name,
                "kind": in_typescript(list.field.kind).0,
                "option": list.spelling.option(),
                "words": list.example_words,
            })
        });
        let lists = lists.collect::<Value>();
        let (parameters, is_selector) = (parameters.collect::<Value>(), row.role == Role::Selector);
        json!({"stage": row.name(), "code": row.code, "isSelector": is_selector, "parameters": parameters, "lists": lists})
    };
    STAGES.iter().filter(|row| !row.is_custom()).map(row).collect()
}
