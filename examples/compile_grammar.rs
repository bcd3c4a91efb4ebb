//! Checks a GBNF file and, if asked, writes the table that `Grammar::from_bytes` reads.

use std::error::Error;
use std::fs::{self, File};
use std::io::Read;
use std::process::ExitCode;

use picosampler::grammar::{Compiler, Grammar};
use picosampler::vocabulary::Vocabulary;

const USAGE: &str =
    "usage: compile_grammar [--root RULE] [--vocabulary TABLE] GRAMMAR.gbnf [TABLE]";

#[derive(Default)]
struct Options {
    root: Option<String>,
    vocabulary: Option<String>,
    paths: Vec<String>,
}

fn main() -> ExitCode {
    let Some(options) = parse_options() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if let Err(error) = compile(&options) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn parse_options() -> Option<Options> {
    let mut options = Options::default();
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--root" => options.root = Some(arguments.next()?),
            "--vocabulary" => options.vocabulary = Some(arguments.next()?),
            flag if flag.starts_with('-') => return None,
            _ => options.paths.push(argument),
        }
    }
    (1..=2).contains(&options.paths.len()).then_some(options)
}

fn about<E: Error>(path: &str) -> impl Fn(E) -> String {
    move |error| format!("{path}: {error}")
}

fn compile(options: &Options) -> Result<(), String> {
    let mut compiler = Compiler::new().root(options.root.as_deref().unwrap_or("root"));
    let table;
    if let Some(path) = &options.vocabulary {
        table = fs::read(path).map_err(about(path))?;
        compiler = compiler.vocabulary(Vocabulary::from_bytes(&table).map_err(about(path))?);
    }
    let source = &options.paths[0];
    let mut text = Vec::new();
    let file = File::open(source).map_err(about(source))?;
    file.take(Grammar::MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut text).map_err(about(source))?;
    let mut storage = vec![0; Grammar::storage_bound(text.len())];
    let grammar = compiler.compile(&text, &mut storage).map_err(about(source))?;
    if let Some(target) = options.paths.get(1) {
        fs::write(target, grammar.as_bytes()).map_err(about(target))?;
    }
    eprintln!("{source} compiles to {} bytes", grammar.as_bytes().len());
    Ok(())
}
