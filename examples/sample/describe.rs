//! Stages as text: for people, and in the JSON notation of the conformance cases.

use picosampler::{Chain, Stage};

/// Such as `top_k 40` or `xtc probability=0.5 threshold=0.1`.
pub fn label(stage: &Stage) -> String {
    let mut parameters = parameters(stage);
    parameters.retain(|(name, value)| (*name, value.as_str()) != ("min_keep", "0"));
    let words = parameters.iter().map(|(name, value)| match parameters.len() {
        1 => format!(" {value}"),
        _ => format!(" {name}={}", value.trim_matches('"')),
    });
    stage.name().to_owned() + &words.collect::<String>()
}

/// One line. With no vocabulary at hand, DRY has no breakers.
pub fn json(chain: &Chain, bias: &[(u32, f32)]) -> String {
    let object = |stage: &Stage| {
        let mut fields = parameters(stage);
        match stage {
            Stage::LogitBias { .. } => {
                let entries =
                    bias.iter().map(|&(token, value)| format!("[{token}, {}]", real(value)));
                fields.push(("bias", list(entries)));
            }
            Stage::Dry { .. } => fields.push(("breakers", "[]".into())),
            _ => {}
        }
        let fields = fields.iter().map(|(name, value)| format!(r#", "{name}": {value}"#));
        format!(r#"{{"stage": "{}"{}}}"#, stage.name(), fields.collect::<String>())
    };
    list(chain.stages().map(object))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn real(value: f32) -> String {
    if value.is_finite() { format!("{value:?}") } else { format!(r#""{value}""#) }
}

fn whole(value: u32) -> String {
    if value == Chain::WHOLE_HISTORY { r#""all""#.into() } else { value.to_string() }
}

/// The names and JSON values of the parameters that flags can set.
fn parameters(stage: &Stage) -> Vec<(&'static str, String)> {
    macro_rules! by_field {
        ($($variant:ident { $($field:ident: $show:ident),* })*) => {
            match *stage {
                $(Stage::$variant { $($field,)* .. } => vec![$((stringify!($field), $show($field))),*],)*
                _ => Vec::new(),
            }
        };
    }
    by_field! {
        Softcap { cap: real }
        Penalties { last_n: whole, repeat: real, frequency: real, presence: real }
        Dry { multiplier: real, base: real, allowed_length: whole, last_n: whole }
        NoRepeatNgram { n: whole }
        TopNSigma { n: real }
        TopK { k: whole }
        TailFree { z: real, min_keep: whole }
        Typical { p: real, min_keep: whole }
        TopP { p: real, min_keep: whole }
        MinP { p: real, min_keep: whole }
        TopA { a: real, min_keep: whole }
        Epsilon { epsilon: real, min_keep: whole }
        Eta { epsilon: real, min_keep: whole }
        Xtc { probability: real, threshold: real, min_keep: whole }
        Temperature { t: real }
        DynamicTemperature { t: real, delta: real, exponent: real }
        Mirostat { tau: real, eta: real, m: whole }
        MirostatV2 { tau: real, eta: real }
        AdaptiveP { target: real, decay: real }
    }
}
