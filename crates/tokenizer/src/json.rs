//! Hugging Face's `tokenizer.json`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use picosampler::vocabulary::Vocabulary;
use serde_json::Value;

use crate::Token;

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
    let names = model_names(&file["model"])?;
    let spelling = Spelling::of(&file)?;
    let unknown = &file["model"];
    let mut tokens = BTreeMap::new();
    for (id, name) in names {
        let is_special = unknown["unk_token"] == name || unknown["unk_id"] == id;
        if tokens.insert(id, spelling.token(name, is_special)).is_some() {
            return Err(format!("model.vocab gives two tokens the id {id}"));
        }
    }
    let added = match &file["added_tokens"] {
        Value::Null => &[][..],
        list => list.as_array().ok_or("added_tokens must be a list")?,
    };
    for token in added {
        let name = token["content"].as_str().ok_or("an added token has no \"content\"")?;
        let is_special = flag(&token["special"], "special")?;
        tokens.insert(token_id(&token["id"], name)?, spelling.token(name, is_special));
    }
    let count = tokens.keys().next_back().map_or(0, |last| last + 1);
    if count as usize - tokens.len() > MOST_UNUSED_IDS {
        return Err(format!("the id {} is far past the other tokens'; correct it", count - 1));
    }
    let unused = || Token { name: String::new(), bytes: Vec::new(), is_special: false };
    Ok((0..count).map(|id| tokens.remove(&id).unwrap_or_else(unused)).collect())
}

fn flag(value: &Value, key: &str) -> Result<bool, String> {
    match value {
        Value::Null => Ok(false),
        _ => value.as_bool().ok_or(format!("\"{key}\" is {value}; write true or false")),
    }
}

fn token_id(id: &Value, name: &str) -> Result<u32, String> {
    let valid = id.as_u64().filter(|&id| id < Vocabulary::MAX_TOKENS.into());
    valid.map(|id| id as u32).ok_or_else(|| {
        format!("token {name:?} has the id {id}; write a whole number below 16777216")
    })
}

fn model_names(model: &Value) -> Result<Vec<(u32, &str)>, String> {
    if model["end_of_word_suffix"].as_str().is_some_and(|suffix| !suffix.is_empty()) {
        return Err("tokens with an end_of_word_suffix have no fixed bytes".into());
    }
    match &model["vocab"] {
        Value::Object(ids) => {
            ids.iter().map(|(name, id)| Ok((token_id(id, name)?, name.as_str()))).collect()
        }
        // A Unigram model lists [piece, score] in id order.
        Value::Array(pieces) => (0..)
            .zip(pieces)
            .map(|(id, piece)| match piece[0].as_str() {
                Some(name) => Ok((id, name)),
                None => Err(format!("entry {id} of model.vocab is not [piece, score]")),
            })
            .collect(),
        _ => Err("no model.vocab; give the model's tokenizer.json".into()),
    }
}

/// A component of the pipeline, or each step if it is a `Sequence`.
fn steps(component: &Value) -> &[Value] {
    let list = component["decoders"].as_array().or(component["pretokenizers"].as_array());
    list.map_or(core::slice::from_ref(component), Vec::as_slice)
}

impl Spelling {
    fn of(file: &Value) -> Result<Self, String> {
        let steps = || steps(&file["decoder"]).iter().chain(steps(&file["pre_tokenizer"]));
        let has_step = |kind: &str| steps().any(|step| step["type"] == kind);
        if has_step("ByteLevel") {
            return Ok(Self::ByteLevel);
        }
        let space = steps().find_map(|step| match step["type"].as_str()? {
            "Metaspace" => step["replacement"].as_str(),
            "Replace" if step["content"] == " " => step["pattern"]["String"].as_str(),
            _ => None,
        });
        let space =
            space.ok_or("only byte-level BPE and SentencePiece tokenizers are supported")?;
        let byte_fallback =
            flag(&file["model"]["byte_fallback"], "byte_fallback")? || has_step("ByteFallback");
        Ok(Self::Pieces { space: space.into(), byte_fallback })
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
