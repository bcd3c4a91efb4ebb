//! Samples real logits with llama.cpp's flags, and shows what each stage kept. See `docs/cli.md`.

mod gpt2;
mod needs;
mod options;
mod picture;
mod step;
mod texts;

use std::io::{self, Write};

use files::npy::Array;
use gpt2::Gpt2;
use options::{Options, PURPOSE, Rows, TAKES_VALUE, USAGE};
use picosampler::MAX_VOCABULARY;
use picosampler::config::{Config, Help};
use picosampler::vocabulary::Vocabulary;
use step::{HISTORY, Input, Step};
use story::DEFAULT_SEED;
use texts::Texts;

use crate::command::{Failure, remark};
use crate::settings::{self, Sorted};
use crate::table_file;

/// The most rows that are shown without `--row all`.
const USUAL_ROWS: u64 = 16;

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let sorted = settings::read(words, TAKES_VALUE, None)?;
    let options = Options::parse(&sorted.words()).map_err(Failure::usage)?;
    let mut out = io::stdout().lock();
    if options.help {
        return Ok(write!(out, "{PURPOSE}\n\nUsage: {name} {USAGE}{}{Help}", settings::HELP)?);
    }
    let config = &sorted.config;
    settings::warn_of_constraint(config);
    if options.print_chain {
        sorted.warn(HISTORY);
        config.check(usize::MAX, MAX_VOCABULARY).map_err(Failure::usage)?;
        needs::warn_of_texts(config);
        Ok(writeln!(out, "{}", config.to_json())?)
    } else if options.print_flags {
        sorted.warn(HISTORY);
        settings::warn_of_lists(config);
        Ok(writeln!(out, "{}", config.to_flags().map_err(Failure::usage)?)?)
    } else {
        sample(sorted, &options, &mut out)
    }
}

fn sample(
    mut sorted: Sorted<'_>,
    options: &Options<'_>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (mut array, gpt2) = match options.file {
        Some(file) => (open(file, options.scale)?, None),
        None if options.scale.is_some() => return Err(Failure::usage(NOT_INTEGERS)),
        None => {
            let (array, gpt2) = Gpt2::load();
            (array, Some(gpt2))
        }
    };
    let mut negative = options.negative.map(|file| open(file, options.scale)).transpose()?;
    if let Some(shape) = negative.as_ref().map(Array::shape).filter(|&it| it != array.shape()) {
        let cause =
            format!("its shape is {shape:?}, but that of the logits is {:?}", array.shape());
        return Err(in_file(options.negative, cause));
    }
    let unusable = |cause: String| in_file(options.vocabulary, cause);
    let table = options.vocabulary.map(table_file::read).transpose().map_err(unusable)?;
    let vocabulary = table.as_deref().map(Vocabulary::from_bytes).transpose();
    let texts = match (vocabulary.map_err(|error| unusable(error.to_string()))?, &gpt2) {
        (Some(vocabulary), _) => Texts::All(vocabulary),
        (None, Some(gpt2)) => Texts::Few(gpt2),
        (None, None) => Texts::None,
    };
    sorted.add_end_tokens(&texts.end_tokens())?;
    sorted.check_budget()?;
    sorted.warn(HISTORY);
    needs::check(&sorted.config, options, texts, array.vocabulary())?;

    for (nth, row) in rows(options.rows, &array)?.enumerate() {
        let logits = array.row(row).map_err(|cause| in_file(options.file, cause))?;
        let negative = negative.as_mut().map(|array| array.row(row)).transpose();
        let negative = negative.map_err(|cause| in_file(options.negative, cause))?;
        let history = options.history.clone().or_else(|| Some(gpt2.as_ref()?.history(row)));
        let (prompt, written) =
            split(history.as_deref().unwrap_or_default(), options.prompt_length)?;
        let input =
            Input { logits: &logits, negative: negative.as_deref(), prompt, written, texts };
        let step = take_step(&sorted.config, options, row, &input)?;
        if nth > 0 {
            writeln!(out)?;
        }
        picture::heading(out, row, gpt2.as_ref().and_then(|gpt2| gpt2.context(row)))?;
        picture::stages(out, &sorted.config.chain(), &step)?;
        picture::choices(out, &step, texts)?;
    }
    Ok(())
}

const NOT_INTEGERS: &str = "--scale is for integers, and these logits are floats";

fn open(file: &str, scale: Option<f32>) -> Result<Array, Failure> {
    let mut array = Array::open(file.as_ref()).map_err(|cause| in_file(Some(file), cause))?;
    if scale.is_some() && array.scale.is_some() {
        return Err(Failure::usage(NOT_INTEGERS));
    }
    array.scale = array.scale.or(scale);
    if array.vocabulary() > MAX_VOCABULARY as u64 {
        let shape = array.shape();
        let cause =
            format!("its shape {shape:?} has rows past the limit of {MAX_VOCABULARY} logits");
        return Err(in_file(Some(file), cause));
    }
    Ok(array)
}

fn in_file(file: Option<&str>, cause: String) -> Failure {
    Failure::Refused(file.map_or_else(|| cause.clone(), |file| format!("{file:?}: {cause}")))
}

/// The prompt, and the new tokens.
fn split(history: &[u32], prompt_length: Option<usize>) -> Result<(&[u32], &[u32]), Failure> {
    let (len, prompt) = (history.len(), prompt_length.unwrap_or(history.len()));
    history.split_at_checked(prompt).ok_or_else(|| {
        Failure::usage(format_args!(
            "--prompt-length is {prompt}, but the history has {len} tokens"
        ))
    })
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
    config: &Config,
    options: &Options<'_>,
    row: u64,
    input: &Input<'_>,
) -> Result<Step, Failure> {
    needs::warn_of_history(config, input);
    // Each row has a random stream of its own, as in `Sampler::for_row`.
    let seed = config.seed().unwrap_or(DEFAULT_SEED).wrapping_add(row);
    Step::take(config, seed, input, options.top).map_err(|error| {
        let explained = error.downcast_ref().map(|error| settings::explain(error, "--history"));
        in_file(options.file, format!("row {row}: {}", explained.unwrap_or(error.to_string())))
    })
}
