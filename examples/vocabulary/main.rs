//! Makes a vocabulary table from a Hugging Face `tokenizer.json`.

mod tokenizer;

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::process::ExitCode;

use picosampler::vocabulary::Vocabulary;
use tokenizer::Token;

const USAGE: &str = "usage: vocabulary [--eos NAME|ID]... TOKENIZER.json TABLE

Writes the table that Vocabulary::from_bytes reads. --eos names a token that ends a
sequence; without it, the special tokens with the usual names do.";

const MAX_FILE_BYTES: u64 = 128 << 20;
/// `tokenizer.json` does not say which tokens end a sequence.
const USUAL_ENDS: &[&str] = &[
    "</s>",
    "<eos>",
    "<end_of_turn>",
    "<|end|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|im_end|>",
    "<｜end▁of▁sentence｜>",
];

fn main() -> ExitCode {
    let (mut ends, mut paths) = (Vec::new(), Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "-h" | "--help" => {
                println!("{USAGE}");
                return ExitCode::SUCCESS;
            }
            "--eos" => match arguments.next() {
                Some(end) => ends.push(end),
                None => return misuse("--eos needs a token's name or id"),
            },
            flag if flag.starts_with('-') => return misuse(&format!("unknown flag {flag}")),
            _ => paths.push(argument),
        }
    }
    let [source, target] = paths.as_slice() else {
        return misuse("give the tokenizer to read and the table to write");
    };
    let outcome =
        make_table(source, &ends).map_err(|error| format!("{source}: {error}")).and_then(|table| {
            std::fs::write(target, table).map_err(|error| format!("{target}: {error}"))
        });
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn misuse(problem: &str) -> ExitCode {
    eprintln!("error: {problem}\n{USAGE}");
    ExitCode::from(2)
}

fn make_table(source: &str, ends: &[String]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut json = Vec::new();
    if File::open(source)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut json)? as u64 > MAX_FILE_BYTES
    {
        return Err("the file is over 128 MiB; give the model's tokenizer.json".into());
    }
    let tokens = tokenizer::read(str::from_utf8(&json).or(Err("not UTF-8; save it as UTF-8"))?)?;
    let ends = end_tokens(&tokens, ends)?;
    let count = u32::try_from(tokens.len())?;
    let total_bytes = tokens.iter().map(|token| token.bytes.len()).sum();
    let mut table = vec![0; Vocabulary::table_size(count, total_bytes)];
    Vocabulary::build(count, |id| &tokens[id as usize].bytes, &ends, &mut table)?;

    let names: Vec<_> =
        ends.iter().map(|&id| format!("{id} {}", tokens[id as usize].name)).collect();
    eprintln!("{count} tokens in {} bytes; ended by {}", table.len(), names.join(", "));
    Ok(table)
}

fn end_tokens(tokens: &[Token], wanted: &[String]) -> Result<Vec<u32>, String> {
    let with_ids = || (0..).zip(tokens);
    if wanted.is_empty() {
        let usual = with_ids().filter(|(_, it)| it.is_special && USUAL_ENDS.contains(&&*it.name));
        let usual: Vec<_> = usual.map(|(id, _)| id).collect();
        let problem = "no special token has a usual name for the end of a sequence; give --eos";
        return if usual.is_empty() { Err(problem.into()) } else { Ok(usual) };
    }
    let find = |name: &String| {
        let by_name = || with_ids().find(|(_, token)| token.name == *name).map(|(id, _)| id);
        name.parse().ok().or_else(by_name).ok_or(format!("no token is named {name:?}; check --eos"))
    };
    wanted.iter().map(find).collect()
}
