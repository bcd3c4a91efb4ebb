//! Turns conformance cases into Rust, so that they lie in flash. The answers stay on the host.

use serde_json::Value;

use crate::Result;

macro_rules! builders {
    ($($code:literal $variant:ident $builder:ident($($field:ident),*) $($setter:ident)?;)*) => {
        /// Each builder's name, its arguments, and the setter that may follow it.
        const BUILDERS: &[(&str, &[&str], &str)] =
            &[$((stringify!($builder), &[$(stringify!($field)),*], stringify!($($setter)?))),*];
    };
}

crate::list::with_stages!(builders);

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
    let builder = BUILDERS.iter().find(|builder| stage["stage"] == builder.0);
    let &(name, parameters, setter) = builder.ok_or_else(|| format!("{stage} is unknown"))?;
    let argument = |parameter: &str| match &stage[parameter] {
        all if parameter == "last_n" && (all == "all" || all == -1) => {
            Ok("Chain::WHOLE_HISTORY".into())
        }
        value => literal(value),
    };
    let arguments = parameters.iter().copied().map(argument).collect::<Result<Vec<_>>>()?;
    let mut calls = format!(".{name}({})", arguments.join(", "));
    if stage.get(setter).is_some() {
        calls += &format!(".{setter}({})", argument(setter)?);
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
