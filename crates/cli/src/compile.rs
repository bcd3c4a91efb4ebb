//! Checks a grammar, a schema or the like and, if asked, writes the table that `Grammar::from_bytes` reads.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use picosampler::grammar::{Compiler, Grammar};
use picosampler::vocabulary::Vocabulary;

use crate::command::{Failure, remark};
use crate::schema::{self, Json, Options, Source};
use crate::table_file;

const USAGE: &str = "[FLAGS] [GRAMMAR.gbnf | SCHEMA.json] [TABLE]

Checks a source of up to 1 MiB, and writes the table that Grammar::from_bytes reads.
The source is a file of GBNF, a JSON Schema whose name ends in .json, or a flag's value.

  --root RULE                     where the GBNF starts [root]
  --vocabulary TABLE              for GBNF that names tokens as <text>
";

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let misuse = |problem: &str| {
        Failure::usage(format_args!("{problem}\nusage: {name} {USAGE}{}", schema::HELP))
    };
    let (mut options, words) = Options::take(words, &["--root", "--vocabulary"])?;
    let (mut root, mut vocabulary, mut paths) = (None, None, Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| misuse(&format!("{word} needs a value")));
        match word {
            "-h" | "--help" => {
                return Ok(write!(io::stdout(), "usage: {name} {USAGE}{}", schema::HELP)?);
            }
            "--root" => root = Some(value()?),
            "--vocabulary" => vocabulary = Some(value()?),
            _ if word.starts_with('-') => return Err(misuse(&format!("unknown flag {word:?}"))),
            path => paths.push(path),
        }
    }
    let mut paths = paths.into_iter();
    let mut grammar = options.source.is_none().then(|| paths.next()).flatten();
    if let Some(path) = grammar.take_if(|path| is_json(path)) {
        options.source = Some(Source::Schema(Json::File(path.into())));
    }
    let (target, source) = (paths.next(), options.source.as_ref().map(Source::name).or(grammar));
    let Some(source) = source.filter(|_| paths.next().is_none()) else {
        return Err(misuse("give one grammar to read, and at most one table to write"));
    };
    if grammar.is_none() && root.or(vocabulary).is_some() {
        return Err(misuse("--root and --vocabulary are for GBNF"));
    }
    let table = match options.compile()? {
        Some(table) => table,
        None => compile(source, root.unwrap_or("root"), vocabulary).map_err(Failure::Refused)?,
    };
    if let Some(target) = target {
        table_file::write(target, &table).map_err(Failure::Refused)?;
    }
    remark(format_args!("{source} compiles to {} bytes\n", table.len()));
    Ok(())
}

fn is_json(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

fn about<E: Display>(path: &str) -> impl Fn(E) -> String {
    move |error| format!("{path}: {error}")
}

fn compile(source: &str, root: &str, vocabulary: Option<&str>) -> Result<Vec<u8>, String> {
    let table;
    let mut compiler = Compiler::new().root(root);
    if let Some(path) = vocabulary {
        table = table_file::read(path).map_err(about(path))?;
        compiler = compiler.vocabulary(Vocabulary::from_bytes(&table).map_err(about(path))?);
    }
    let text = files::text::read(source, Grammar::MAX_TEXT_BYTES).map_err(about(source))?;
    let mut storage = vec![0; Grammar::storage_bound(text.len())];
    Ok(compiler.compile(&text, &mut storage).map_err(about(source))?.as_bytes().into())
}
