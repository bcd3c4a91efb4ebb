//! Samples real logits with llama.cpp's flags, and shows what each stage kept. See `docs/cli.md`.

mod gpt2;
mod options;
mod picture;
mod step;

use std::io::{self, Write};
use std::slice;

use files::npy::Array;
use gpt2::Gpt2;
use options::{Options, PURPOSE, Rows, USAGE};
use picosampler::config::{Config, Help};
use picosampler::{MAX_VOCABULARY, Stage};
use step::{HISTORY, Input, Step};
use story::DEFAULT_SEED;

use crate::command::{Failure, remark};
use crate::settings;

/// The most rows that are shown without `--row all`.
const USUAL_ROWS: u64 = 16;

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let sorted = settings::read(words, &["--row", "--top", "--history", "--scale"], HISTORY)?;
    settings::warn_of_constraint(&sorted.config);
    let mut options = Options::parse(sorted.config, &sorted.others).map_err(Failure::usage)?;
    let mut out = io::stdout().lock();
    if options.help {
        Ok(write!(out, "{PURPOSE}\n\nUsage: {name} {USAGE}{}{Help}", settings::HELP)?)
    } else if options.print_chain {
        let settings = &options.settings;
        settings.check(usize::MAX, MAX_VOCABULARY).map_err(Failure::usage)?;
        warn_of_text_settings(&options);
        Ok(writeln!(out, "{}", settings.to_json())?)
    } else if options.print_flags {
        settings::warn_of_lists(&options.settings);
        Ok(writeln!(out, "{}", options.settings.to_flags().map_err(Failure::usage)?)?)
    } else {
        leave_out_what_needs_a_model(&mut options.settings)?;
        sample(&options, &mut out)
    }
}

/// Rows of logits come with no second row, and no texts for their tokens.
fn leave_out_what_needs_a_model(settings: &mut Config) -> Result<(), Failure> {
    for stage in settings.chain().stages() {
        let off = match stage {
            Stage::Guidance { .. } => r#"{"guidance_scale": 1}"#,
            Stage::BannedPhrases { .. } => r#"{"bad_words": []}"#,
            Stage::ReasoningBudget { .. } => r#"{"reasoning_budget": -1}"#,
            _ => continue,
        };
        remark(format_args!("warning: with no model at hand, {} is left out\n", stage.name()));
        settings.load(off, None).map_err(Failure::usage)?;
    }
    Ok(())
}

fn sample(options: &Options<'_>, out: &mut impl Write) -> Result<(), Failure> {
    let in_file = |cause: String| match options.file {
        Some(file) => Failure::Refused(format!("{file:?}: {cause}")),
        None => Failure::Refused(cause),
    };
    let (mut array, gpt2) = match options.file {
        Some(file) => (Array::open(file.as_ref()).map_err(in_file)?, None),
        None => {
            let (array, gpt2) = Gpt2::load();
            (array, Some(gpt2))
        }
    };
    if options.scale.is_some() && array.scale.is_some() {
        return Err(Failure::usage("--scale is for integers, and these logits are floats"));
    }
    array.scale = array.scale.or(options.scale);
    if array.vocabulary() > MAX_VOCABULARY as u64 {
        let shape = array.shape();
        let cause =
            format!("its shape {shape:?} has rows past the limit of {MAX_VOCABULARY} logits");
        return Err(in_file(cause));
    }
    check(options, array.vocabulary())?;
    if gpt2.is_none() {
        warn_of_text_settings(options);
    } else {
        settings::warn_of_text_bias(&options.settings);
    }
    for (nth, row) in rows(options.rows, &array)?.enumerate() {
        let logits = array.row(row).map_err(in_file)?;
        let step = take_step(options, gpt2.as_ref(), row, &logits)
            .map_err(|error| in_file(format!("row {row}: {error}")))?;
        if nth > 0 {
            writeln!(out)?;
        }
        picture::heading(out, row, gpt2.as_ref().and_then(|gpt2| gpt2.context(row)))?;
        picture::stages(out, &options.settings.chain(), &step)?;
        picture::choices(out, &step, gpt2.as_ref())?;
    }
    Ok(())
}

fn check(options: &Options<'_>, vocabulary: u64) -> Result<(), Failure> {
    options.settings.check(HISTORY, vocabulary as usize).map_err(Failure::usage)?;
    match options.history.iter().flatten().find(|&&token| u64::from(token) >= vocabulary) {
        Some(token) => Err(Failure::usage(format_args!(
            "--history names token {token}, but ids must be below {vocabulary}"
        ))),
        None => Ok(()),
    }
}

fn rows(wanted: Rows, array: &Array) -> Result<impl Iterator<Item = u64> + use<>, Failure> {
    let total = array.rows();
    let (first, stride, count) = match wanted {
        Rows::All => (0, 1, total),
        Rows::One(row) => {
            let from_start = if row < 0 { total } else { 0 }.checked_add_signed(row);
            let found = from_start.filter(|&row| row < total).ok_or_else(|| {
                Failure::usage(format_args!("--row is {row}, but rows are 0 to {}", total - 1))
            })?;
            (found, 1, 1)
        }
        Rows::Usual => {
            let positions = if let [.., _, positions, _] = *array.shape() { positions } else { 1 };
            let count = (total / positions).min(USUAL_ROWS);
            if count < total {
                remark(format_args!("note: showing {count} of {total} rows; --row chooses\n"));
            }
            (positions - 1, positions, count)
        }
    };
    Ok((0..count).map(move |nth| first + nth * stride))
}

fn take_step(
    options: &Options<'_>,
    gpt2: Option<&Gpt2>,
    row: u64,
    logits: &[f32],
) -> Result<Step, picosampler::Error> {
    let settings = &options.settings;
    let history = options.history.clone().or_else(|| Some(gpt2?.history(row))).unwrap_or_default();
    // DRY neither reads nor changes a token that is not in the history.
    let text = |token| gpt2.and_then(|gpt2| gpt2.text(token));
    let breaks = |text: &str| settings.breakers().iter().any(|breaker| text.contains(breaker));
    let breakers = history.iter().filter(|&&token| text(token).is_some_and(breaks));
    let mut breakers: Vec<_> = breakers.map(slice::from_ref).collect();
    breakers.sort_unstable();
    breakers.dedup();
    if gpt2.is_some() && has_breakers(options) && history.iter().any(|&id| text(id).is_none()) {
        remark("warning: some tokens of --history have no known text, so they break no repeat\n");
    }
    let gpt2_ends = gpt2.map(|_| gpt2::END_OF_TEXT);
    let ends =
        if settings.end_tokens().is_empty() { gpt2_ends.as_slice() } else { settings.end_tokens() };
    let bans = if settings.ignore_eos() { gpt2_ends.as_slice() } else { &[] };
    // A long list that is lent must be sorted.
    let mut bias = settings.bias();
    bias.sort_by_key(|&(token, _)| token);
    let input = Input { logits, history: &history, bias: &bias, ends, bans, breakers: &breakers };
    // Each row has a random stream of its own, as in `Sampler::for_row`.
    let seed = settings.seed().unwrap_or(DEFAULT_SEED).wrapping_add(row);
    Step::take(settings, seed, &input, options.top)
}

fn has_breakers(options: &Options<'_>) -> bool {
    options.settings.chain().stages().any(|stage| matches!(stage, Stage::Dry { .. }))
        && !options.settings.breakers().is_empty()
}

fn warn_of_text_settings(options: &Options<'_>) {
    if has_breakers(options) {
        remark("warning: with no vocabulary at hand, DRY's breakers are left out\n");
    }
    if options.settings.ignore_eos() {
        remark("warning: with no vocabulary at hand, --ignore-eos is left out; use -l ID-inf\n");
    }
    settings::warn_of_text_bias(&options.settings);
}
