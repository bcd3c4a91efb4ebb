//! `cargo xtask budgets`: RAM, flash and instructions on each emulated core.

mod elf;
mod figures;
mod record;
mod table;

use std::{sync::Mutex, thread};

use anyhow::{Context, Result, bail, ensure};

use self::{figures::Figure, record::Record};
use crate::firmware::measure::{Program, SIZE, SPEED};

const HELP: &str = "\
usage: cargo xtask budgets [OPTIONS] [FILTER...]

Prints a Markdown table, and fails if a figure exceeds its limit or its record.
A figure is measured if its key has every filter: try `m0 default-i8 O3`, `m4f flash` or `ram Os`.
The keys are in embedded-examples/measure/record.txt.

  --record    write the figures to the record
  --each      show each run, and not only the worst
  --symbols   list the largest symbols of each program
";

#[derive(Default)]
struct Options<'a> {
    record: bool,
    each: bool,
    symbols: bool,
    filters: Vec<&'a str>,
}

/// `cargo xtask budgets [OPTIONS] [FILTER...]`
pub fn run(args: &[String]) -> Result<()> {
    let mut options = Options::default();
    for arg in args {
        match arg.as_str() {
            "--help" | "-h" => {
                print!("{HELP}");
                return Ok(());
            }
            "--record" => options.record = true,
            "--each" => options.each = true,
            "--symbols" => options.symbols = true,
            _ if arg.starts_with('-') => bail!("there is no option `{arg}`\n\n{HELP}"),
            filter => options.filters.push(filter),
        }
    }
    let figures: Vec<_> = Figure::all().filter(|figure| figure.matches(&options.filters)).collect();
    ensure!(!figures.is_empty(), "no figure matches all the filters\n\n{HELP}");

    let mut record = Record::read()?;
    let measured = measure_all(&figures, &options)?;
    print!("{}", table::markdown(&measured, [SPEED, SIZE]));
    if options.record {
        record.update(&measured)?;
    }
    let tolerance = record.tolerance()?;
    let faults =
        measured.iter().filter_map(|&(figure, value)| record.fault(figure, value, tolerance));
    let faults: Vec<_> = faults.collect();
    ensure!(faults.is_empty(), "over budget:\n{}", faults.join("\n"));
    Ok(())
}

/// Measures on every processor of the host. Load does not change the figures.
fn measure_all(figures: &[Figure], options: &Options) -> Result<Vec<(Figure, f64)>> {
    let same_program =
        |a: &Figure, b: &Figure| (a.chip, a.level, a.program()) == (b.chip, b.level, b.program());
    let (groups, measured) = (Mutex::new(figures.chunk_by(same_program)), Mutex::new(Vec::new()));
    let next_group = || groups.lock().unwrap().next();
    let work = || -> Result<()> {
        while let Some(group) = next_group() {
            let values = measure(group, options)?;
            measured.lock().unwrap().extend(group.iter().copied().zip(values));
        }
        Ok(())
    };
    thread::scope(|scope| {
        let count = thread::available_parallelism()?.get();
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    Ok(measured.into_inner()?)
}

/// Measures figures that come from one program.
fn measure(group: &[Figure], options: &Options) -> Result<Vec<f64>> {
    let first = group[0];
    let program = Program::build("measure", first.program(), first.chip, first.level)?;
    if options.symbols {
        elf::show_symbols(&program.elf)?;
    }
    let output = program.read(&group.iter().map(|figure| figure.quantity).collect::<Vec<_>>())?;
    if first.family() == "flash" {
        let bare = Program::build("measure", "flash-none", first.chip, first.level)?;
        return Ok(vec![(elf::flash_bytes(&program.elf)? - elf::flash_bytes(&bare.elf)?) as f64]);
    }
    group.iter().map(|&figure| worst_run(figure, &output, options)).collect()
}

/// Each line of `output` is a run: a quantity, a count, what to divide that by, and a remark.
fn worst_run(figure: Figure, output: &str, options: &Options) -> Result<f64> {
    let mut runs = Vec::new();
    for line in output.lines() {
        let [quantity, count, divisor, remark] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            bail!("the firmware printed `{line}`");
        };
        if quantity == figure.quantity {
            let hundredths = count.parse::<f64>()? * 100.0 / divisor.parse::<f64>()?;
            runs.push((hundredths.ceil() / 100.0, remark));
        }
    }
    runs.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (value, remark) in runs.iter().take(if options.each { usize::MAX } else { 1 }) {
        eprintln!("{} {value} ({remark})", figure.key());
    }
    Ok(runs.first().with_context(|| format!("the firmware did not measure {}", figure.key()))?.0)
}
