//! Tokenizer files, sound and not.

use picosampler_tokenizer::{read, usual_ends};
use serde_json::json;

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("../../tests/data/grammar/{name}")).unwrap()
}

fn bytes(json: &str) -> Vec<Vec<u8>> {
    read(json).unwrap().into_iter().map(|token| token.bytes).collect()
}

#[test]
fn byte_level_names_become_bytes() {
    let json = sample("byte-level.tokenizer.json");
    let expected: [&[u8]; 9] =
        [b"a", b" the", b"\n", b"\xC3\xA9", b"\xAD", b"\x7F", b"", b"", b"<a tag>"];
    assert_eq!(bytes(&json), expected);
    let special: Vec<_> = read(&json).unwrap().into_iter().filter(|it| it.is_special).collect();
    assert_eq!(Vec::from_iter(special.iter().map(|token| &token.name)), ["<|endoftext|>"]);
}

#[test]
fn sentencepiece_names_become_bytes() {
    let expected: [&[u8]; 7] = [b"", b"", b"\n", b"\xE2", b" the", b"  ", b"\xC3\xA9"];
    assert_eq!(bytes(&sample("sentencepiece.tokenizer.json")), expected);
}

#[test]
fn without_byte_fallback_a_hex_name_is_text() {
    let file = json!({
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0], ["_a", -1], ["<0x0A>", -2]]},
        "decoder": {"type": "Metaspace", "replacement": "_"},
    });
    assert_eq!(bytes(&file.to_string()), [&b""[..], b" a", b"<0x0A>"]);
}

#[test]
fn other_files_are_refused_with_a_reason() {
    let with = |vocab, kind| json!({"model": {"vocab": vocab}, "decoder": {"type": kind}});
    let refusals = [
        (json!([]), "no model.vocab"),
        (with(json!({"a": 0}), "WordPiece"), "only byte-level BPE and SentencePiece"),
        (with(json!({"a": 0, "b": 0}), "ByteLevel"), "two tokens the id 0"),
        (with(json!({"a": 1 << 24}), "ByteLevel"), "below 16777216"),
        (with(json!({"a": 0, "b": 9_000_000}), "ByteLevel"), "id 9000000 is far past"),
    ];
    for (file, reason) in refusals {
        assert!(read(&file.to_string()).err().unwrap().contains(reason), "{reason}");
    }
}

#[test]
fn the_usual_ends_suit_each_family() {
    assert_eq!(usual_ends(&read(&sample("harmony.tokenizer.json")).unwrap()), Ok(vec![3, 4, 6]));
    let ends = |added: &[(&str, bool)]| {
        let token = |(id, (name, special))| json!({"id": id, "content": name, "special": special});
        let added = Vec::from_iter(added.iter().copied().enumerate().map(token));
        let file = json!({"model": {"vocab": {}}, "decoder": {"type": "ByteLevel"}, "added_tokens": added});
        usual_ends(&read(&file.to_string()).unwrap()).unwrap()
    };
    let phi = [("<|endoftext|>", true), ("<|user|>", true), ("<|end|>", true)];
    assert_eq!(ends(&phi), [0, 2]);
    let gemma_3 = [("<eos>", true), ("<bos>", true), ("<end_of_turn>", false), ("</s>", false)];
    assert_eq!(ends(&gemma_3), [0, 2]);
    let gemma_4 =
        [("<eos>", true), ("<|tool_response>", true), ("<|turn>", true), ("<turn|>", true)];
    assert_eq!(ends(&gemma_4), [0, 1, 3]);
}
