//! The playground's menu of stages, and their controls.

use picosampler::declared::{FIRST_LATER_STAGE, Kind, Parameter, STAGES};
use serde_json::{Value, json};

pub fn controls() -> String {
    let mut text = String::from(
        "import type { Kind, StageName } from \"../stages.js\";\n\n\
         export const CONTROLS: Record<StageName, Kind> = {\n",
    );
    for row in STAGES.iter().filter(|row| !row.is_custom()) {
        let kind = json!({
            "title": row.title,
            "role": format!("{:?}", row.role),
            "needsFull": row.code >= FIRST_LATER_STAGE,
            "about": row.plainly,
            "parameters": row.parameters.iter().filter_map(slider).collect::<Value>(),
            "lists": row.lists.iter().map(list).collect::<Value>(),
        });
        text += &format!("  {}: {kind},\n", row.name());
    }
    text + "};\n"
}

fn slider(parameter: &Parameter) -> Option<Value> {
    let (min, max, step) = parameter.slider?;
    let kind = parameter.field.kind;
    Some(json!({
        "key": parameter.field.name,
        "label": parameter.label,
        "initial": parameter.example,
        "min": min,
        "max": max,
        "step": step,
        "isReal": kind.is_real(),
        "needsHistory": matches!(kind, Kind::Window | Kind::Length),
        "isSetApart": parameter.field.is_set_apart,
        "minusOne": match kind {
            Kind::Limit => Some(0),
            Kind::Budget => Some(u32::MAX),
            _ => None,
        },
    }))
}

fn list(parameter: &Parameter) -> Value {
    json!({
        "key": parameter.field.name,
        "name": parameter.list.map(|list| format!("{list:?}")),
        "shape": format!("{:?}", parameter.field.kind),
    })
}

/// The copied Rust takes a builder's arguments from the sliders.
#[test]
fn each_row_has_its_words_and_a_slider_for_each_argument() {
    for row in STAGES.iter().filter(|row| !row.is_custom()) {
        assert!(!row.title.is_empty() && !row.plainly.is_empty(), "{}", row.name());
        for parameter in row.parameters.iter().filter(|it| !it.field.is_set_apart) {
            let holds = |(min, max, _)| (min..=max).contains(&parameter.example);
            assert!(
                parameter.slider.is_some_and(holds),
                "{}: {}",
                row.name(),
                parameter.field.name
            );
        }
    }
}
