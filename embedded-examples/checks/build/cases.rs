//! Turns conformance cases into Rust, so that they lie in flash. The answers stay on the host.

use picosampler::declared::{Field, Kind, STAGES};
use serde_json::Value;

use crate::Result;

pub fn to_rust(lines: &str) -> Result<String> {
    let cases: Vec<Value> = lines.lines().map(str::parse).collect::<serde_json::Result<_>>()?;
    slice(&cases.into(), case)
}

fn case(case: &Value) -> Result<String> {
    let stages = case["chain"].as_array().ok_or("a case has no chain")?;
    let lists = |name: &str, key: &str| -> Value {
        stages.iter().filter(|stage| stage["stage"] == name).map(|it| it[key].clone()).collect()
    };
    let entry = |entry: &Value| Ok(format!("({}, {})", literal(&entry[0])?, literal(&entry[1])?));
    Ok(format!(
        "Case {{ name: {:?}, chain: Chain::new(){}, biases: {}, breakers: {}, history: {}, steps: {} }}\n",
        case["name"].to_string(),
        stages.iter().map(calls).collect::<Result<String>>()?,
        slice(&lists("logit_bias", "bias"), |bias| slice(bias, entry))?,
        literal(&lists("dry", "breakers"))?,
        literal(&case["history"])?,
        slice(&case["steps"], step)?,
    ))
}

fn step(step: &Value) -> Result<String> {
    let logits = match step["logits"]["file"].as_str() {
        None => literal(&step["logits"])?,
        Some("../logits/gpt2.npy") => format!("&ROWS[{}].f32", step["logits"]["row"]),
        Some(other) => return Err(format!("{other} is not in flash").into()),
    };
    Ok(format!("({logits}, {})", literal(&step["u"])?))
}

/// The calls that add this stage. Its values are not checked here, so the chip must refuse them.
fn calls(stage: &Value) -> Result<String> {
    let row = STAGES.iter().find(|row| stage["stage"] == row.name());
    let row = row.ok_or_else(|| format!("{stage} is unknown"))?;
    let argument = |field: &Field| match &stage[field.name] {
        all if field.kind == Kind::Window && (all == "all" || all == -1) => {
            Ok("Chain::WHOLE_HISTORY".into())
        }
        value => literal(value),
    };
    let fields = || row.parameters.iter().map(|parameter| &parameter.field);
    let arguments = fields().filter(|field| !field.is_set_apart).map(argument);
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    let mut calls = format!(".{}({})", row.name(), arguments.join(", "));
    for setter in fields().filter(|field| field.is_set_apart && stage.get(field.name).is_some()) {
        calls += &format!(".{}({})", setter.name, argument(setter)?);
    }
    Ok(calls)
}

/// A number of whatever type its place asks for, or a slice of such.
fn literal(value: &Value) -> Result<String> {
    let number: f64 = match value {
        Value::Array(_) => return slice(value, literal),
        Value::String(name) => name.parse()?,
        _ => value.as_f64().ok_or_else(|| format!("{value} is not a number"))?,
    };
    Ok(format!("f64::from_bits({}) as _", number.to_bits()))
}

fn slice(items: &Value, to_rust: impl Fn(&Value) -> Result<String>) -> Result<String> {
    let items = items.as_array().ok_or_else(|| format!("{items} is not a list"))?;
    Ok(format!("&[{}]", items.iter().map(to_rust).collect::<Result<Vec<_>>>()?.join(", ")))
}
