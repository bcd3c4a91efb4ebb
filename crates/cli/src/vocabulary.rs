//! Makes a vocabulary table from a Hugging Face `tokenizer.json` or llama2.c's `tokenizer.bin`.

use std::error::Error;
use std::io::{self, Write};

use picosampler_tokenizer::{self as tokenizer, Token};

use crate::command::{Failure, remark};
use crate::table_file;

const USAGE: &str = "[--eos NAME|ID]... TOKENIZER TABLE

Reads a tokenizer.json, or llama2.c's tokenizer.bin, of up to 128 MiB, and writes the table that
Vocabulary::from_bytes reads. --eos names a token that ends a sequence. Without it, the tokens with
the usual names do, or llama2.c's start and end tokens. A TABLE that ends in .h is a C header.";

const MAX_FILE_BYTES: usize = 128 << 20;

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let misuse = |problem: &str| Failure::usage(format_args!("{problem}\nusage: {name} {USAGE}"));
    let (mut ends, mut paths) = (Vec::new(), Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-h" | "--help" => return Ok(writeln!(io::stdout(), "usage: {name} {USAGE}")?),
            "--eos" => ends.push(words.next().ok_or_else(|| misuse("--eos needs a name or id"))?),
            _ if word.starts_with('-') => return Err(misuse(&format!("unknown flag {word:?}"))),
            path => paths.push(path),
        }
    }
    let [source, target] = paths[..] else {
        return Err(misuse("give the tokenizer to read and the table to write"));
    };
    let (table, summary) = make_table(source, &ends)
        .map_err(|error| Failure::Refused(format!("{source}: {error}")))?;
    table_file::write(target, &table).map_err(Failure::Refused)?;
    remark(summary);
    Ok(())
}

/// The table, and a line that describes it.
fn make_table(source: &str, ends: &[&str]) -> Result<(Vec<u8>, String), Box<dyn Error>> {
    let file = files::text::read_bytes(source, MAX_FILE_BYTES)?;
    let is_llama2c = tokenizer::is_llama2c(&file);
    let tokens = if is_llama2c {
        tokenizer::read_llama2c(&file)?
    } else {
        tokenizer::read(&files::text::decode(&file)?)?
    };
    let ends = match ends {
        [] if is_llama2c => tokenizer::LLAMA2C_ENDS.into(),
        [] => tokenizer::usual_ends(&tokens).map_err(|problem| format!("{problem}; give --eos"))?,
        wanted => find_tokens(&tokens, wanted)?,
    };
    let table = tokenizer::table(&tokens, &ends)?;
    let names = ends.iter().map(|&id| format!("{id} {:?}", tokens[id as usize].name));
    let (count, size, names) = (tokens.len(), table.len(), Vec::from_iter(names).join(", "));
    Ok((table, format!("{count} tokens in {size} bytes; ended by {names}\n")))
}

fn find_tokens(tokens: &[Token], wanted: &[&str]) -> Result<Vec<u32>, String> {
    let find = |name: &&str| {
        let by_name = || (0..).zip(tokens).find(|(_, token)| token.name == *name).map(|(id, _)| id);
        name.parse().ok().or_else(by_name).ok_or(format!("no token is named {name:?}; check --eos"))
    };
    wanted.iter().map(find).collect()
}
