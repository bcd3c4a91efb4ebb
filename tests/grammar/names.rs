//! Special tokens, found by their names.

use picosampler::grammar::{Compiler, Matcher};
use picosampler::stop::{Stop, StopMatcher};
use picosampler::vocabulary::{EncodeError, Token, Vocabulary};
use picosampler::{Chain, Sampler};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{self, allowed, named_vocabulary};

const CHAT: [&str; 10] =
    ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "Sure", ".", "user", "\n", "more", "<", ""];

fn chat() -> Vocabulary<'static> {
    named_vocabulary(&CHAT, &[2, 0])
}

/// The text that is shown, and the stop with the number of tokens that it took.
fn run(
    vocabulary: Vocabulary<'_>,
    strings: &[&str],
    tokens: &[u32],
) -> (String, Option<(Stop, usize)>) {
    let mut stops = StopMatcher::new(strings, &[]).unwrap();
    let (mut text, mut shown) = (String::new(), 0);
    for (count, &token) in (1..).zip(tokens) {
        text += str::from_utf8(vocabulary.bytes(token).unwrap()).unwrap();
        let progress = stops.push_token(vocabulary, token);
        assert!(text.len() - progress.hold >= shown, "text that was shown is taken back");
        shown = text.len() - progress.hold;
        if let Some(stop) = progress.stop {
            return (text[..shown].into(), Some((stop, count)));
        }
    }
    (text, None)
}

#[test]
fn a_stop_matches_a_whole_name_alone_or_in_text() {
    let stop = |string| run(chat(), &[string], &[3, 4, 1, 5, 6, 7]);
    let ends = |shown: &str, tokens| (shown.into(), Some((Stop::String(0), tokens)));
    assert_eq!(stop("<|im_start|>"), ends("Sure.", 3));
    assert_eq!(stop("e.<|im_start|>us"), ends("Sur", 4));
    assert_eq!(stop(".user"), ends("Sure", 4));
    for never in ["<|im_end|>", "im_start", "<|im", ">user", "<|im_start|>more"] {
        assert_eq!(stop(never), ("Sure.user\nmore".into(), None));
    }
    assert_eq!(run(chat(), &["<|im_start|>more", ">u"], &[1, 5]).1, None);
}

#[test]
#[cfg(feature = "config-files")]
fn a_modelfiles_stop_ends_the_turn() {
    let mut config = picosampler::config::Config::new();
    config.load("FROM smollm2\nPARAMETER stop \"<|im_start|>\"\n", None).unwrap();
    let strings = Vec::from_iter(config.stops().iter().map(String::as_str));
    assert_eq!(run(chat(), &strings, &[3, 4, 1, 5, 6, 7]).0, "Sure.");
}

#[test]
fn a_grammar_item_is_a_special_token() {
    let compiler = Compiler::new().vocabulary(chat());
    let grammar = compiler.compile(r#"root ::= <|im_start|> "user""#, vec![0; 999].leak()).unwrap();
    let mut matcher = Matcher::new(grammar, chat(), vec![0; 999]).unwrap();
    assert_eq!(allowed(&mut matcher), [1]);
    matcher.accept(1).unwrap();
    assert_eq!(allowed(&mut matcher), [5]);
}

#[test]
fn biases_and_breakers_go_to_the_named_token() {
    let encode = |text: &str| chat().encode(text, &mut [0; 4]).map(<[_]>::to_vec);
    assert_eq!(encode("<<|im_end|><|im_start|>user"), Ok(vec![8, 2, 1, 5]));
    assert_eq!(encode("<|im_end|>.?"), Err(EncodeError::NoToken(11)));
    assert!(matches!(encode("....<|im_end|>"), Err(EncodeError::StorageFull { needed: 14, .. })));

    let mut sampler: Sampler = Sampler::new(Chain::new().greedy(), 0).unwrap();
    sampler.set_text_bias(chat(), &[], &[("<|im_end|>", 1.0)]).unwrap();
    assert_eq!(sampler.sample(&[0.0; 10]), Ok(2));

    let mut breakers = Vec::new();
    for text in ["<|im_start|>", "|"] {
        chat().dry_breakers(text, |breaker| breakers.push(breaker.to_vec()));
    }
    assert_eq!(breakers, [[1]]);
}

/// A saved position holds its grammar's checksum, and a grammar holds the ids that were found.
#[test]
fn names_change_nothing_that_a_table_without_them_answers() {
    let tokens = [Token::Special(b"<b>"), Token::Special(b"<a>"), Token::Text(b"<a>")];
    let tokens = [&tokens[..], &[Token::Special(b"<z>"), Token::Special(b"<y>")]].concat();
    let storage = vec![0; 999].leak();
    let named = Vocabulary::build_named(5, |id| tokens[id as usize], &[3, 4], storage).unwrap();
    let nameless = support::vocabulary(&["", "", "<a>", "", ""], &[3, 4]);
    assert!(named.end_tokens().eq(nameless.end_tokens()));
    for text in ["<a>", ""] {
        assert_eq!(named.find(text), nameless.find(text));
        assert_eq!(named.encode(text, &mut [0; 3]), nameless.encode(text, &mut [0; 3]));
    }
    let matcher = |vocabulary| {
        let compiler = Compiler::new().vocabulary(vocabulary);
        let grammar = compiler.compile("root ::= <a> <[1]>", vec![0; 999].leak()).unwrap();
        Matcher::new(grammar, vocabulary, vec![0; 999]).unwrap()
    };
    let (mut old, mut new) = (matcher(nameless), matcher(named));
    old.accept(2).unwrap();
    new.restore(&support::saved(&old)).unwrap();
    assert_eq!(allowed(&mut new), [1]);
}

proptest! {
    #![proptest_config(support::seeded(300))]

    #[test]
    fn every_name_is_found(names in vec("<(reserved_token_)?[a>]{0,3}>", 1..40), sought in "<[a>]{1,4}") {
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let table = named_vocabulary(&names, &[names.len() as u32 / 2]);
        for name in names.iter().chain([&&*sought]) {
            assert_eq!(table.find(name), names.iter().position(|it| it == name).map(|id| id as u32));
        }
        assert!((0..).zip(&names).all(|(id, name)| table.name(id) == Some(name.as_bytes())));
    }

    /// A stop that spells some of the tokens, names included, fires no later than its last one.
    #[test]
    fn a_stop_with_names_is_found_as_in_the_printed_text(
        tokens in vec(0..5_u32, 1..12),
        stop in vec(select(&["a", "b", "<x>", "<y>"]), 1..5),
    ) {
        let texts = ["a", "b", "ab", "<x>", "<y>"];
        let (stop, vocabulary) = (stop.concat(), named_vocabulary(&texts, &[]));
        let printed = |count: usize| String::from_iter(tokens[..count].iter().map(|&id| texts[id as usize]));
        let plain = |text: &str| text.replace("<x>", "").replace("<y>", "");
        let (shown, found) = run(vocabulary, &[&stop], &tokens);
        let due = (1..=tokens.len()).find(|&count| printed(count).contains(&stop));
        match found {
            None => assert_eq!(due, None),
            Some((_, count)) => {
                assert!(due.is_none_or(|due| count <= due));
                assert!(plain(&printed(count)).starts_with(&(shown + &plain(&stop))));
                // Tokens that the stop does not name there are passed over, but none is made up.
                let text = printed(count);
                let mut rest = text.chars();
                assert!(stop.chars().all(|wanted| rest.any(|it| it == wanted)));
            }
        }
    }
}
