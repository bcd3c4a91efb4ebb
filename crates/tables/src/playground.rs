//! The playground's menu of stages, and their sliders.

use picosampler::declared::{Parameter, Role, STAGES};
use serde_json::{Value, json};

/// In the menu's order, each with its group there.
const ROLES: [(Role, &str); 6] = [
    (Role::Temperature, "edit"),
    (Role::Edit, "edit"),
    (Role::Cut, "cut"),
    (Role::Ban, "cut"),
    (Role::Force, "cut"),
    (Role::Selector, "select"),
];

pub fn controls() -> String {
    let mut text = String::from(
        "import type { Kind, StageName } from \"../stages.js\";\n\n\
         export const CONTROLS: Record<StageName, Kind> = {\n",
    );
    for (role, group) in ROLES {
        for row in STAGES.iter().filter(|row| row.role == role && !row.is_custom()) {
            let parameters: Value = row.parameters.iter().filter_map(slider).collect();
            let kind = json!({"title": row.title, "group": group, "about": row.plainly, "parameters": parameters});
            text += &format!("  {}: {kind},\n", row.name());
        }
    }
    text + "};\n"
}

fn slider(parameter: &Parameter) -> Option<Value> {
    let (min, max, step) = parameter.slider?;
    Some(json!({
        "key": parameter.field.name,
        "label": parameter.label,
        "initial": parameter.example,
        "min": min,
        "max": max,
        "step": step,
        "isReal": parameter.field.kind.is_real(),
        "isSetApart": parameter.field.is_set_apart,
    }))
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
