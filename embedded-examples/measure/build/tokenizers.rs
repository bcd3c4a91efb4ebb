//! Prepares llama2.c's tokenizers: a synthetic one, and the real ones if they are at hand. Those
//! that are not become empty files.

use std::{fs, path::Path};

use picosampler::vocabulary::Vocabulary;
use testkit::grammar::cases::llama2c_file;

use crate::{Result, shared};

pub fn write(out: &Path) -> Result {
    fs::write(out.join("synthetic512.bin"), synthetic())?;
    let (mut small, mut table) = (Vec::new(), Vec::new());
    if let Some(shared) = shared() {
        let read = |name| {
            let path = shared.join("llama2c").join(name);
            println!("cargo::rerun-if-changed={}", path.display());
            fs::read(path)
        };
        let large = read("tok32000.bin")?;
        let mut storage = vec![0; large.len()];
        table = Vocabulary::build_from_llama2c(&large, &[1, 2], &mut storage)?.as_bytes().into();
        small = read("tok512.bin")?;
    }
    fs::write(out.join("tok512.bin"), small)?;
    Ok(fs::write(out.join("tok32000.table"), table)?)
}

/// Three marks, the bytes, and then pairs of letters, half of them after a space.
fn synthetic() -> Vec<u8> {
    let marks = ["<unk>", "\n<s>\n", "\n</s>\n"].map(String::from);
    let bytes = (0..256).map(|byte| format!("<0x{byte:02X}>"));
    let letter = |nth: usize| char::from(b'a' + (nth % 26) as u8);
    let pair =
        |nth: usize| format!("{}{}{}", ["", " "][nth % 2], letter(nth * 7), letter(nth / 26));
    llama2c_file(&Vec::from_iter(marks.into_iter().chain(bytes).chain((0..253).map(pair))))
}
