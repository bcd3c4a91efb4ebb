//! `cargo xtask budgets`: RAM, flash and instructions on each emulated core.

mod c_baseline;
pub mod elf;
mod figures;
mod pages;
mod quantities;
mod record;
pub mod table;

use std::{
    path::{self, Path, PathBuf},
    sync::Mutex,
    thread,
};

use anyhow::{Context, Result, bail, ensure};

use self::{figures::Figure, record::Record};
use crate::firmware::measure::Program;

/// Tells the firmware's build script where the full test data is.
const SHARED_VARIABLE: &str = "PICOSAMPLER_SHARED";

const HELP: &str = "\
usage: cargo xtask budgets [OPTIONS] [FILTER...]

Prints a Markdown table, and fails if a figure exceeds its limit or its record.
A figure is measured if its key has every filter: try `m0 default-i8 O3`, `m4f flash` or `ram Os`.
The keys are in embedded-examples/measure/record.txt.

  --shared FOLDER  also measure on the full test data, such as the rows of `llama2c/`
  --record         write the figures to the record
  --recorded       print the table of the record, and measure nothing
  --write          at the end, put the record in the manual and the README
  --each           show each run, and not only the worst
  --symbols        list the largest symbols of each program
";

#[derive(Default)]
struct Options<'a> {
    shared: Option<PathBuf>,
    record: bool,
    recorded: bool,
    write: bool,
    each: bool,
    symbols: bool,
    filters: Vec<&'a str>,
}

/// `cargo xtask budgets [OPTIONS] [FILTER...]`
pub fn run(args: &[String]) -> Result<()> {
    let mut options = Options::default();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--help" | "-h" => {
                print!("{HELP}");
                return Ok(());
            }
            "--shared" => {
                let folder = args.next().context("--shared needs a folder")?;
                options.shared = Some(path::absolute(folder)?);
            }
            "--record" => options.record = true,
            "--recorded" => options.recorded = true,
            "--write" => options.write = true,
            "--each" => options.each = true,
            "--symbols" => options.symbols = true,
            _ if arg.starts_with('-') => bail!("there is no option `{arg}`\n\n{HELP}"),
            filter => options.filters.push(filter),
        }
    }
    if options.recorded {
        print!("{}", recorded_table(select(&options.filters)?)?);
    } else {
        check(&options)?;
    }
    if options.write { pages::write() } else { Ok(()) }
}

fn recorded_table(figures: impl IntoIterator<Item = Figure>) -> Result<String> {
    let record = Record::read()?;
    let recorded = figures.into_iter().map(|figure| Ok((figure, record.value(figure)?)));
    Ok(table::markdown(&recorded.collect::<Result<Vec<_>>>()?, record.toolchain()))
}

fn select(filters: &[&str]) -> Result<Vec<Figure>> {
    let figures: Vec<_> = Figure::all().filter(|figure| figure.matches(filters)).collect();
    ensure!(!figures.is_empty(), "no figure matches all the filters\n\n{HELP}");
    Ok(figures)
}

/// The step of `cargo xtask test`.
pub fn test(shared: Option<&Path>) -> Result<()> {
    check(&Options { shared: shared.map(Path::to_owned), ..Options::default() })
}

fn check(options: &Options) -> Result<()> {
    let mut figures = select(&options.filters)?;
    match &options.shared {
        Some(folder) => ensure!(folder.is_dir(), "there is no folder {}", folder.display()),
        None => figures.retain(|figure| !figure.quantity.needs_shared),
    }
    ensure!(!figures.is_empty(), "these figures need the full test data: add --shared FOLDER");

    let mut record = Record::read()?;
    let measured = measure_all(&figures, options)?;
    print!("{}", table::markdown(&measured, &record::toolchain()?));
    if options.record {
        record.update(&measured)?;
    }
    let tolerance = record.tolerance()?;
    let faults =
        measured.iter().filter_map(|&(figure, value)| record.fault(figure, value, tolerance));
    let faults: Vec<_> = faults.chain(figures::capacity_faults(&measured)).collect();
    ensure!(faults.is_empty(), "over budget:\n{}", faults.join("\n"));
    Ok(())
}

/// Measures on every processor of the host, and keeps the order. Load does not change the figures.
fn measure_all(figures: &[Figure], options: &Options) -> Result<Vec<(Figure, f64)>> {
    let mut by_run = figures.to_vec();
    by_run.sort_by_key(|figure| figure.run());
    let groups = Mutex::new(by_run.chunk_by(|a, b| a.run() == b.run()));
    let measured = Mutex::new(Vec::new());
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
    let mut measured = measured.into_inner()?;
    measured.sort_by_key(|(figure, _)| figures.iter().position(|listed| listed == figure));
    Ok(measured)
}

/// Measures figures that come from one program.
fn measure(group: &[Figure], options: &Options) -> Result<Vec<f64>> {
    let first = group[0];
    let program = build(first.quantity.program, first, options)?;
    if options.symbols {
        elf::show_symbols(&program.elf)?;
    }
    let output = program.read(&group.iter().map(|f| &*f.quantity.name).collect::<Vec<_>>())?;
    if first.quantity.is_flash {
        let bare = build("flash-none", first, options)?;
        return Ok(vec![(elf::flash_bytes(&program.elf)? - elf::flash_bytes(&bare.elf)?) as f64]);
    }
    group.iter().map(|&figure| worst_run(figure, &output, options)).collect()
}

/// Builds the program `name` for the figure's chip and opt-level.
fn build(name: &'static str, figure: Figure, options: &Options) -> Result<Program> {
    let calls_c = c_baseline::PROGRAMS.contains(&name);
    let object = calls_c.then(|| c_baseline::object(name, figure.chip)).transpose()?;
    Program::build_with("measure", name, figure.chip, figure.level, |cargo| {
        if let Some(object) = object {
            cargo.arg("--").arg(format!("-Clink-arg={}", object.display()));
        }
        match &options.shared {
            Some(folder) => cargo.env(SHARED_VARIABLE, folder),
            None => cargo.env_remove(SHARED_VARIABLE),
        }
    })
}

/// Each line of `output` is a run: a quantity, a count, what to divide that by, and a remark.
fn worst_run(figure: Figure, output: &str, options: &Options) -> Result<f64> {
    let mut runs = Vec::new();
    for line in output.lines() {
        let [quantity, count, divisor, remark] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            bail!("the firmware printed `{line}`");
        };
        if quantity == figure.quantity.name {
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
