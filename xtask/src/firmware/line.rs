//! From `generate`'s words to a line for the console.

use anyhow::{Result, anyhow};

/// No board takes this much, and a longer file would be slow to send.
const LARGEST_FILE: usize = 1 << 16;
/// Flags whose value is any text, even `--grammar`.
const TEXT_FLAGS: [&str; 5] =
    ["--prompt", "-p", "--stop", "--grammar-text", "--dry-sequence-breaker"];

/// A board has no files, so a grammar's text takes the place of its file's name.
pub fn from_words(words: &[impl AsRef<str>]) -> Result<String> {
    let (mut words, mut line) = (words.iter().map(AsRef::as_ref), Vec::new());
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let flag = flag.replace('_', "-");
        if matches!(&*flag, "--grammar" | "--grammar-file")
            && let Some(path) = attached.or_else(|| words.next())
        {
            let text = files::text::read(path, LARGEST_FILE)
                .map_err(|cause| anyhow!("the grammar {path:?}: {cause}"))?;
            line.extend(["--grammar-text", &text].map(quote));
        } else {
            line.push(quote(word));
            if attached.is_none() && TEXT_FLAGS.contains(&&*flag) {
                line.extend(words.next().map(quote));
            }
        }
    }
    Ok(line.join(" ") + "\n")
}

/// A word as the console reads it, with no byte that would edit or end the line.
fn quote(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"-+._".contains(&b)) {
        return word.to_owned();
    }
    let escaped = word.chars().map(|character| match character {
        '\\' | '\'' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character.is_ascii_control() => format!(r"\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("$'{}'", escaped.collect::<String>())
}
