//! The `compile` and `vocabulary` commands.

use std::fs;

use picosampler::grammar::{Grammar, JSON};
use picosampler::vocabulary::Vocabulary;
use testkit::grammar::cases::llama2c_file;

use crate::command::{assert_refused, stdout};

const TOKENIZER: &str = include_str!("../../../../tests/data/grammar/sentencepiece.tokenizer.json");

pub fn save(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, bytes).unwrap();
    path
}

fn table(tool: &str, text: &str) -> Vec<u8> {
    table_of(tool, tool, text)
}

/// The table that `tool` makes of a text, which must be the same however Windows saves that.
pub fn table_of(tool: &str, file: &str, text: &str) -> Vec<u8> {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 4] =
        [text.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let tables = forms.map(|form| {
        let (source, target) = (save(file, form), save(&format!("{file}.bin"), ""));
        stdout(&format!("{tool} {source:?} {target:?}"));
        fs::read(target).unwrap()
    });
    assert!(tables.iter().all(|table| *table == tables[0]));
    tables[0].clone()
}

#[test]
fn a_grammar_compiles_from_any_encoding() {
    let text = format!("{JSON}unused ::= \"é😀\"\n");
    let expected = Grammar::compile(&text, vec![0; 4096].leak()).unwrap();
    assert_eq!(table("compile", &text), expected.as_bytes());
}

#[test]
fn a_tokenizer_is_read_in_any_encoding() {
    let table = table("vocabulary", TOKENIZER);
    let vocabulary = Vocabulary::from_bytes(&table).unwrap();
    assert_eq!([" the", "é"].map(|text| vocabulary.find(text)), [Some(4), Some(6)]);
    assert_eq!(Vec::from_iter(vocabulary.end_tokens()), [1]);
}

#[test]
fn llama2cs_tokenizer_is_read_whatever_it_is_called() {
    let file = llama2c_file(&["<unk>", "\n<s>\n", "\n</s>\n", "<0x0A>", " the"]);
    let (source, target) = (save("llama2c", &file), save("llama2c-table.bin", ""));
    for (flags, ends) in [("", &[1, 2][..]), ("--eos '</s>'", &[2])] {
        stdout(&format!("vocabulary {flags} {source:?} {target:?}"));
        let mut storage = [0; 256];
        let on_a_chip = Vocabulary::build_from_llama2c(&file, ends, &mut storage).unwrap();
        assert_eq!(fs::read(&target).unwrap(), on_a_chip.as_bytes());
    }
    let cut = save("llama2c", &file[..file.len() - 1]);
    assert_refused(&format!("vocabulary {cut:?} {target:?}"), 1, "tokenizer.bin at byte 58");
}

#[test]
fn a_grammar_names_a_special_token() {
    let (source, table) = (save("named.json", TOKENIZER), save("named.bin", ""));
    stdout(&format!("vocabulary {source:?} {table:?}"));
    stdout(&format!("compile --vocabulary {table:?} {:?}", save("named.gbnf", "root ::= <unk>")));
}

#[test]
fn faults_name_their_file_and_place() {
    let refuse = |bytes: &[u8], cause: &str| {
        let line = format!("compile {:?}", save("faulty.gbnf", bytes));
        assert_refused(&line, 1, &format!("faulty.gbnf: {cause}"));
    };
    refuse(b"\xEF\xBB\xBF\r\nroot ::= cat", "line 2, column 10: this rule is not defined");
    refuse(b"\nroot ::= \"\xE9\"", "line 2 is not UTF-8");
    assert_refused("compile --root", 2, "--root needs a value");
}

#[test]
fn files_past_the_limits_are_refused() {
    for (tool, limit) in [("compile", 1 << 20), ("vocabulary", 128 << 20)] {
        let path = save("huge", "");
        fs::File::create(&path).unwrap().set_len(limit + 1).unwrap();
        assert_refused(&format!("{tool} {path:?} {path:?}"), 1, &limit.to_string());
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn only_a_table_of_the_same_kind_is_replaced() {
    for (tool, text) in [("compile", JSON), ("vocabulary", TOKENIZER)] {
        let (source, target) = (save("precious", text), save("replaced.bin", ""));
        for _ in 0..2 {
            stdout(&format!("{tool} {source:?} {target:?}"));
        }
        assert_refused(&format!("{tool} {source:?} {source:?}"), 1, "holds something else");
        assert_eq!(fs::read_to_string(source).unwrap(), text);
    }
}
