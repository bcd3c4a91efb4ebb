//! Checks a GBNF file and, if asked, writes the table that `Grammar::from_bytes` reads.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};

use picosampler::grammar::{Compiler, Grammar};
use picosampler::vocabulary::Vocabulary;

use crate::command::{Failure, remark};
use crate::table_file;

const USAGE: &str = "[--root RULE] [--vocabulary TABLE] GRAMMAR.gbnf [TABLE]

Checks a grammar of up to 1 MiB, and writes the table that Grammar::from_bytes reads.
--vocabulary is for a grammar that names tokens as <text>.";

/// More than the `vocabulary` command can write.
const MAX_TABLE_BYTES: u64 = 512 << 20;

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let misuse = |problem: &str| Failure::usage(format_args!("{problem}\nusage: {name} {USAGE}"));
    let (mut root, mut vocabulary, mut paths) = ("root", None, Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| misuse(&format!("{word} needs a value")));
        match word {
            "-h" | "--help" => return Ok(writeln!(io::stdout(), "usage: {name} {USAGE}")?),
            "--root" => root = value()?,
            "--vocabulary" => vocabulary = Some(value()?),
            _ if word.starts_with('-') => return Err(misuse(&format!("unknown flag {word:?}"))),
            path => paths.push(path),
        }
    }
    let (source, target) = match paths[..] {
        [source] => (source, None),
        [source, target] => (source, Some(target)),
        _ => return Err(misuse("give one grammar to read, and at most one table to write")),
    };
    let table = compile(source, root, vocabulary).map_err(Failure::Refused)?;
    if let Some(target) = target {
        table_file::write(target, &table).map_err(Failure::Refused)?;
    }
    remark(format_args!("{source} compiles to {} bytes\n", table.len()));
    Ok(())
}

fn about<E: Display>(path: &str) -> impl Fn(E) -> String {
    move |error| format!("{path}: {error}")
}

fn compile(source: &str, root: &str, vocabulary: Option<&str>) -> Result<Vec<u8>, String> {
    let mut table = Vec::new();
    let mut compiler = Compiler::new().root(root);
    if let Some(path) = vocabulary {
        let file = File::open(path).map_err(about(path))?;
        file.take(MAX_TABLE_BYTES).read_to_end(&mut table).map_err(about(path))?;
        compiler = compiler.vocabulary(Vocabulary::from_bytes(&table).map_err(about(path))?);
    }
    let text = files::text::read(source, Grammar::MAX_TEXT_BYTES).map_err(about(source))?;
    let mut storage = vec![0; Grammar::storage_bound(text.len())];
    Ok(compiler.compile(&text, &mut storage).map_err(about(source))?.as_bytes().into())
}
