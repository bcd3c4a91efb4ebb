//! Lengths, forced tokens and phrases under a grammar.

use picosampler::grammar::{Constrained, ConstrainedError};
use picosampler::{Chain, Finish, List, Sampler};

use crate::support::byte_matcher;

const END: u32 = 256;

/// What greedy steps give until the end or an error: lazily, with a mask buffer, and pushed.
fn written(chain: Chain, grammar: &str, last: u32) -> Result<Vec<u32>, ConstrainedError> {
    let row: [f32; 257] = std::array::from_fn(|token| token as f32);
    let texts = [(0, false), (9, false), (0, true)].map(|(words, is_pushed)| {
        let mut sampler: Sampler = Sampler::new(chain.greedy(), 0).unwrap();
        sampler.set_tokens(List::EndTokens, &[END])?;
        sampler.set_tokens(List::ForcedLast, &[last])?;
        sampler.set_banned_phrases(&["cc"])?;
        sampler.end_prompt();
        let mut sampler =
            Constrained::new(sampler, byte_matcher(grammar, 1280)).with_mask_buffer(vec![0; words]);
        while sampler.sampler().previous(0) != Some(END) {
            let token = if is_pushed {
                let mut step = sampler.begin(row.len())?;
                step.push(0, &row)?;
                let Finish::Token(token) = step.finish()? else { panic!("greedy takes one pass") };
                token
            } else {
                sampler.sample(&row)?
            };
            sampler.accept(token, true)?;
        }
        Ok(sampler.sampler().history().to_vec())
    });
    assert!(texts[0] == texts[1] && texts[0] == texts[2], "{texts:?}");
    texts[0].clone()
}

fn ended(text: &str) -> Result<Vec<u32>, ConstrainedError> {
    Ok(text.bytes().map(u32::from).chain([END]).collect())
}

#[test]
fn a_minimum_length_gives_way_when_the_grammar_allows_only_the_end() {
    let chain = Chain::new().min_new_tokens(4);
    assert_eq!(written(chain, r#"root ::= "a"*"#, END), ended("aaaa"));
    assert_eq!(written(chain, r#"root ::= "a"{0,2}"#, END), ended("aa"));
    assert_eq!(written(chain.mask(), r#"root ::= "a"{0,2}"#, END), ended("aa"));
}

#[test]
fn a_forced_token_passes_the_grammar_by_only_if_it_has_no_bytes() {
    let chain = Chain::new().max_new_tokens(3);
    assert_eq!(written(chain, r#"root ::= "abcdef""#, END), ended("ab"));
    assert_eq!(written(chain, r#"root ::= [a-b]{4}"#, b'a'.into()), ended("bbab"));
    let error = written(chain, r#"root ::= "abcdef""#, b'x'.into()).unwrap_err().to_string();
    let both = "max_new_tokens (stage 0): it forces token 120, which the grammar";
    assert!(error.starts_with(both), "{error}");
}

#[test]
fn a_token_that_was_not_forced_does_not_pass() {
    let sampler: Sampler = Sampler::new(Chain::new().max_length(9).greedy(), 0).unwrap();
    let mut sampler = Constrained::new(sampler, byte_matcher(r#"root ::= "ab""#, 1280));
    sampler.sample(&[0.0; 257]).unwrap();
    assert!(matches!(sampler.accept(END, true), Err(ConstrainedError::Grammar(_))));
}

#[test]
fn phrases_are_banned_by_the_grammars_vocabulary() {
    assert_eq!(written(Chain::new().banned_phrases(), "root ::= [a-c]{4}", END), ended("cbcb"));
}
