//! Hugging Face's `tokenizer.json`.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use picosampler::vocabulary::Vocabulary;
use serde_json::Value;

use crate::{Json, Token};

/// Some files skip a few ids. A wider gap is a mistake, and would make a huge table.
const MOST_UNUSED_IDS: usize = 1 << 16;

/// How a token's name stands for its bytes.
enum Spelling {
    /// GPT-2's: a printable character for each byte.
    ByteLevel,
    /// SentencePiece's: a mark for the space, and perhaps `<0x0A>` for a raw byte.
    Pieces { space: String, byte_fallback: bool },
}

/// The tokens of a `tokenizer.json`, by id.
pub fn read(json: &str) -> Result<Vec<Token>, String> {
    let file: Value = serde_json::from_str(json).map_err(|error| format!("not JSON: {error}"))?;
    read_parsed(&&file)
}

/// [`read`], for a file that is parsed already.
pub fn read_parsed(file: &impl Json) -> Result<Vec<Token>, String> {
    let model = file.get("model");
    let names = model_names(&model)?;
    let spelling = Spelling::of(file)?;
    let added = added_tokens(&file.get("added_tokens"), &spelling)?;
    let ids = names.iter().map(|(id, _)| id).chain(added.iter().map(|(id, _)| id));
    let count = ids.max().map_or(0, |&last| last as usize + 1);
    if count > names.len() + added.len() + MOST_UNUSED_IDS {
        return Err(format!("the id {} is far past the other tokens'; correct it", count - 1));
    }

    let mut tokens = Vec::from_iter((0..count).map(|_| None));
    let (unknown_name, unknown_id) = (model.get("unk_token").text(), model.get("unk_id").number());
    for (id, name) in names {
        let is_special = unknown_name.as_ref() == Some(&name) || unknown_id == Some(id);
        if tokens[id as usize].replace(spelling.token(&name, is_special)).is_some() {
            return Err(format!("model.vocab gives two tokens the id {id}"));
        }
    }
    for (id, token) in added {
        tokens[id as usize] = Some(token);
    }
    let unused = || Token { name: String::new(), bytes: Vec::new(), is_special: false };
    Ok(tokens.into_iter().map(|token| token.unwrap_or_else(unused)).collect())
}

fn added_tokens(list: &impl Json, spelling: &Spelling) -> Result<Vec<(u32, Token)>, String> {
    if list.is_null() {
        return Ok(Vec::new());
    }
    let mut added = Vec::new();
    for token in list.items().ok_or("added_tokens must be a list")? {
        let name = token.get("content").text().ok_or("an added token has no \"content\"")?;
        let is_special = flag(&token, "special")?;
        added.push((token_id(&token.get("id"), &name)?, spelling.token(&name, is_special)));
    }
    Ok(added)
}

fn flag(object: &impl Json, key: &str) -> Result<bool, String> {
    let value = object.get(key);
    let flag = if value.is_null() { Some(false) } else { value.flag() };
    flag.ok_or_else(|| format!("\"{key}\" is {}; write true or false", value.shown()))
}

fn token_id(id: &impl Json, name: &str) -> Result<u32, String> {
    id.number().filter(|&id| id < Vocabulary::MAX_TOKENS).ok_or_else(|| {
        format!("token \"{name}\" has the id {}; write a whole number below 16777216", id.shown())
    })
}

fn model_names(model: &impl Json) -> Result<Vec<(u32, String)>, String> {
    if model.get("end_of_word_suffix").text().is_some_and(|suffix| !suffix.is_empty()) {
        return Err("tokens with an end_of_word_suffix have no fixed bytes".into());
    }
    let (vocab, mut names) = (model.get("vocab"), Vec::new());
    if let Some(ids) = vocab.members() {
        for (name, id) in ids {
            names.push((token_id(&id, &name)?, name));
        }
        return Ok(names);
    }
    // A Unigram model lists [piece, score] in id order.
    let pieces = vocab.items().ok_or("no model.vocab; give the model's tokenizer.json")?;
    for (id, piece) in (0..).zip(pieces) {
        let name = piece.items().and_then(|parts| parts.first()?.text());
        let fault = || format!("entry {id} of model.vocab is not [piece, score]");
        names.push((id, name.ok_or_else(fault)?));
    }
    Ok(names)
}

/// A component of the pipeline, or each step if it is a `Sequence`.
fn steps<J: Json>(component: J) -> Vec<J> {
    let list = component.get("decoders").items().or(component.get("pretokenizers").items());
    list.unwrap_or_else(|| vec![component])
}

impl Spelling {
    fn of(file: &impl Json) -> Result<Self, String> {
        let mut all = steps(file.get("decoder"));
        all.append(&mut steps(file.get("pre_tokenizer")));
        let has_step = |kind: &str| all.iter().any(|step| step.get("type").is_text(kind));
        if has_step("ByteLevel") {
            return Ok(Self::ByteLevel);
        }
        let space = all.iter().find_map(|step| match &*step.get("type").text()? {
            "Metaspace" => step.get("replacement").text(),
            "Replace" if step.get("content").is_text(" ") => {
                step.get("pattern").get("String").text()
            }
            _ => None,
        });
        let space =
            space.ok_or("only byte-level BPE and SentencePiece tokenizers are supported")?;
        let byte_fallback = flag(&file.get("model"), "byte_fallback")? || has_step("ByteFallback");
        Ok(Self::Pieces { space, byte_fallback })
    }

    fn token(&self, name: &str, is_special: bool) -> Token {
        let bytes = match self {
            _ if is_special => Vec::new(),
            // As in Hugging Face's decoder, a name outside the byte alphabet is its own text.
            Self::ByteLevel => {
                name.chars().map(byte_of_symbol).collect::<Option<_>>().unwrap_or(name.into())
            }
            Self::Pieces { space, byte_fallback } => match fallback_byte(name) {
                Some(byte) if *byte_fallback => vec![byte],
                _ => name.replace(space, " ").into(),
            },
        };
        Token { name: name.into(), bytes, is_special }
    }
}

/// Printable bytes stand for themselves, and the other 68 are numbered from U+0100.
fn byte_of_symbol(symbol: char) -> Option<u8> {
    match u32::from(symbol) {
        code @ (0x21..=0x7E | 0xA1..=0xAC | 0xAE..=0xFF) => Some(code as u8),
        code => (0..=0x20).chain(0x7F..=0xA0).chain([0xAD]).nth(code.checked_sub(0x100)? as usize),
    }
}

fn fallback_byte(name: &str) -> Option<u8> {
    let digits = name.strip_prefix("<0x")?.strip_suffix('>').filter(|it| it.len() == 2)?;
    u8::from_str_radix(digits, 16).ok()
}
