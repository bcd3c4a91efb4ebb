//! llama2.c's `tokenizer.bin`.

use picosampler::vocabulary::{BuildError, Vocabulary};

use crate::cases::llama2c_file;

const TOKENS: [&str; 8] = ["<unk>", "\n<s>\n", "\n</s>\n", "<0x00>", "<0xE2>", " t", "<0x+A>", "é"];

fn build(file: &[u8]) -> Result<Vocabulary<'static>, BuildError> {
    Vocabulary::build_from_llama2c(file, &[1, 2], vec![0xA5; 999].leak())
}

#[test]
fn marks_keep_their_names_and_raw_bytes_are_read() {
    let table = Vocabulary::from_bytes(build(&llama2c_file(&TOKENS)).unwrap().as_bytes()).unwrap();
    let bytes: [&[u8]; 8] = [b"", b"", b"", b"\0", b"\xE2", b" t", b"<0x+A>", b"\xC3\xA9"];
    assert_eq!(Vec::from_iter((0..).map_while(|id| table.bytes(id))), bytes);
    assert_eq!(["<unk>", "<s>", "</s>"].map(|name| table.find(name)), [0, 1, 2].map(Some));
    assert_eq!(Vec::from_iter(table.end_tokens()), [1, 2]);
}

#[test]
fn other_files_are_refused_with_the_place() {
    let file = llama2c_file(&TOKENS);
    // The file has no count, so one that is cut between two tokens cannot be told from a whole one.
    let whole = Vec::from_iter((0..file.len()).filter(|&end| build(&file[..end]).is_ok()));
    assert_eq!(whole, [44, 58, 72, 82, 96]);
    assert_eq!(build(&file[..50]), Err(BuildError::NotLlama2c(44)));
    assert_eq!(build(br#"{"model": {}}"#), Err(BuildError::NotLlama2c(0)));
    assert_eq!(build(&llama2c_file(&["!", "\"", "#"])), Err(BuildError::NotLlama2c(4)));
    let negative_length = [&file[..48], &[0xFF; 4], &file[52..]].concat();
    assert_eq!(build(&negative_length), Err(BuildError::NotLlama2c(44)));
}
