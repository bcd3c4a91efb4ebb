//! Draws a step as text.

use std::io::{self, Write};
use std::iter;

use picosampler::Chain;

use super::step::{Choice, Step};
use super::texts::Texts;

const BAR_WIDTH: usize = 24;
/// Of the text before the token, in characters.
const CONTEXT_WIDTH: usize = 56;

pub fn heading(out: &mut impl Write, row: u64, context: Option<&str>) -> io::Result<()> {
    let Some(context) = context else { return writeln!(out, "row {row}") };
    match context.char_indices().nth_back(CONTEXT_WIDTH) {
        Some((cut, _)) => writeln!(out, "row {row}, after …{:?}", &context[cut..]),
        None => writeln!(out, "row {row}, after {context:?}"),
    }
}

/// A line for each stage. The bars are on a logarithmic scale, or all but the first would vanish.
pub fn stages(out: &mut impl Write, chain: &Chain, step: &Step) -> io::Result<()> {
    writeln!(out, "  {:>8}  {:BAR_WIDTH$}  {:>9}  stage", "kept", "", "entropy")?;
    let labels = iter::once("logits".into()).chain(chain.stages().map(ToString::to_string));
    for (label, survivors) in labels.zip(&step.survivors) {
        let (count, bits) = (survivors.count, survivors.entropy_bits);
        let share = (count as f32).ln_1p() / (step.vocabulary as f32).ln_1p();
        let bar = "━".repeat((share * BAR_WIDTH as f32).round() as usize);
        writeln!(out, "  {count:>8}  {bar:BAR_WIDTH$}  {bits:>4.1} bits  {label}")?;
    }
    Ok(())
}

pub fn choices(out: &mut impl Write, step: &Step, texts: Texts<'_>) -> io::Result<()> {
    writeln!(out, "\n  {:>8}  {:BAR_WIDTH$}  {:>9}  candidate", "chance", "", "at first")?;
    for &Choice { token, before, after } in &step.choices {
        let mark = if token == step.token { '▸' } else { ' ' };
        let (bar, name) = (bar(after), texts.label(token));
        let (before, after) = (percent(before), percent(after));
        writeln!(out, "  {mark}{after:>7}  {bar:BAR_WIDTH$}  {before:>9}  {name}")?;
    }
    writeln!(out, "\n  token {}", texts.label(step.token))
}

fn percent(probability: f32) -> String {
    match probability * 100.0 {
        ..0.05 => "<0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

fn bar(share: f32) -> String {
    let eighths = ((share * (8 * BAR_WIDTH) as f32).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
