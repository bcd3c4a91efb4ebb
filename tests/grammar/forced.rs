//! The bytes and tokens that a grammar forces.

use picosampler::grammar::Matcher;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{self, TestMatcher, saved};

fn matcher(grammar: &str, tokens: &[impl AsRef<[u8]>], words: usize) -> TestMatcher {
    let vocabulary = support::vocabulary(tokens, &[0]);
    Matcher::new(support::compile(grammar).unwrap(), vocabulary, vec![0; words]).unwrap()
}

fn forced(matcher: &mut TestMatcher) -> Vec<u32> {
    matcher.forced_tokens(&mut [0; 20]).unwrap().to_vec()
}

proptest! {
    #![proptest_config(support::seeded(200))]

    /// The grammar is a list of texts, so the oracle is their common start.
    #[test]
    fn what_is_forced_is_what_all_texts_share_and_no_token_crosses_it(
        (stem, endings) in ("[abc]{0,9}", vec("[abc]{0,6}", 1..4)),
        longer in proptest::collection::btree_set("[abc]{2,4}", 0..16),
        choices in vec(any::<Index>(), 3),
        words in 60..400_usize,
    ) {
        let tokens = Vec::from_iter(["", "a", "b", "c"].map(String::from).into_iter().chain(longer));
        let mut texts: Vec<_> = endings.iter().map(|ending| format!("{stem}{ending}")).collect();
        let quoted: Vec<_> = texts.iter().map(|text| format!("{text:?}")).collect();
        let mut matcher = matcher(&format!("root ::= {}", quoted.join("|")), &tokens, words + 40);
        for choice in choices {
            let is_common = |&end: &usize| texts.iter().all(|it| it.starts_with(&texts[0][..end]));
            let common = &texts[0][..(0..=texts[0].len()).rfind(is_common).unwrap()];
            let before = saved(&matcher);
            prop_assert_eq!(matcher.forced_bytes(&mut [0; 20]).unwrap().to_vec(), common.as_bytes());
            let (found, mut end) = (forced(&mut matcher), 0);
            prop_assert_eq!(saved(&matcher), before);

            // Where each token that fits at `at` would end.
            let ends = |at: usize| {
                let fits = |token: &&String| texts.iter().any(|it| it[at..].starts_with(*token));
                tokens[1..].iter().filter(fits).map(|token| at + token.len()).collect::<Vec<_>>()
            };
            for &token in &found {
                prop_assert!(common[end..].starts_with(&tokens[token as usize]));
                let longest = ends(end).into_iter().max();
                end += tokens[token as usize].len();
                prop_assert_eq!(longest, Some(end));
            }
            prop_assert!((0..end).flat_map(ends).all(|it| it <= common.len()));
            if tokens.len() == 4 {
                prop_assert_eq!(end, common.len());
            }

            let token = *choice.get(&support::allowed(&mut matcher));
            matcher.accept(token).unwrap();
            let rest = |text: &String| text.strip_prefix(&tokens[token as usize]).map(String::from);
            texts = texts.iter().filter_map(rest).collect();
        }
    }
}

const TOKENS: [&str; 9] = ["", "{", "\"", "id", ":", "{\"", "\":", "\":\"", "7"];

#[test]
fn a_token_that_could_run_on_is_left_to_the_model() {
    let mut number = matcher(r#"root ::= "{\"id\":" [0-9]"#, &TOKENS, 300);
    assert_eq!(forced(&mut number), [5, 3, 6]);
    assert_eq!(number.forced_tokens(&mut [0; 2]).unwrap(), [5, 3]);
    assert_eq!(number.forced_bytes(&mut [0; 3]).unwrap(), b"{\"i");
    let mut either = matcher(r#"root ::= "{\"id\":" [0-9"]"#, &TOKENS, 300);
    assert_eq!(forced(&mut either), [5, 3]);
}

#[test]
fn a_split_that_merging_would_not_make_is_left_to_the_model() {
    let tokens = ["", "a", "b", "c", "d", "bc", "ab"];
    assert_eq!(forced(&mut matcher(r#"root ::= "dabc""#, &tokens, 300)), [4]);
}

#[test]
fn a_lone_token_item_is_forced_and_the_end_is_not() {
    let mut matcher = matcher(r#"root ::= <[8]> "id" (<[1]> | ":")"#, &TOKENS, 300);
    for expected in [8, 3] {
        assert_eq!(forced(&mut matcher), [expected]);
        matcher.accept(expected).unwrap();
    }
    assert_eq!(forced(&mut matcher), [0; 0]);
    matcher.accept(1).unwrap();
    assert_eq!(forced(&mut matcher), [0; 0]);
}

#[test]
fn a_token_is_not_forced_if_the_limit_would_refuse_it() {
    let tokens = ["", "a", "b", "c", "d", "ab", "bcd"];
    let mut matcher = matcher("root ::= a \"bcd\"\na ::= \"a\"", &tokens, 300);
    assert_eq!(forced(&mut matcher), [5, 3, 4]);
    matcher.reset();
    matcher.set_limit(Some(3)).unwrap();
    assert_eq!(forced(&mut matcher), [0; 0]);
}
