//! The vocabulary's contents, and the encoder against a plain search.

use tiny_model::{END, VOCABULARY, encode, token_bytes};

fn tokens() -> impl Iterator<Item = u32> {
    0..VOCABULARY as u32
}

fn encode_by_trying_every_token(mut text: &[u8]) -> Vec<u32> {
    let mut encoded = Vec::new();
    while !text.is_empty() {
        let matching = tokens().filter(|&token| text.starts_with(token_bytes(token)));
        let longest = matching.max_by_key(|&token| token_bytes(token).len());
        encoded.push(longest.unwrap());
        text = &text[token_bytes(longest.unwrap()).len()..];
    }
    encoded
}

#[test]
fn every_token_but_the_end_encodes_to_itself() {
    for token in tokens().filter(|&token| token != END) {
        assert_eq!(encode(token_bytes(token)).collect::<Vec<_>>(), [token]);
    }
}

#[test]
fn the_end_and_unknown_ids_have_no_bytes() {
    for token in [END, VOCABULARY as u32, VOCABULARY as u32 + 1, u32::MAX] {
        assert_eq!(token_bytes(token), b"");
    }
}

#[test]
fn empty_text_has_no_tokens() {
    assert_eq!(encode(b"").next(), None);
}

#[test]
fn every_pair_of_bytes_round_trips() {
    let text: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    let decoded: Vec<u8> = encode(&text).flat_map(token_bytes).copied().collect();
    assert!(decoded == text);
}

#[test]
fn the_longest_match_wins_even_after_a_longer_one_fails() {
    for token in tokens().filter(|&token| token != END) {
        let whole = token_bytes(token);
        let text = [&whole[..whole.len() - 1], b"\xff", whole, whole].concat();
        let encoded: Vec<u32> = encode(&text).collect();
        assert_eq!(encoded, encode_by_trying_every_token(&text));
    }
}
