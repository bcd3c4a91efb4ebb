//! Structured output: tables made on the spot, a constrained sampler, stops and lists given as text.

use std::error::Error;

use picosampler::grammar::{self, Compiler, Constrained, Grammar, Matcher};
use picosampler::stop::{Progress, Stop, StopMatcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Request, Sampler};

const TOKENS: [&str; 10] = ["", "{", "}", "\"", "a", "b\"", ":", "1", "23", ","];
const LOGITS: [f32; 10] = [0.0; 10];

fn vocabulary(table: &mut [u8]) -> Result<Vocabulary<'_>, Box<dyn Error>> {
    let built = Vocabulary::build(10, |id| TOKENS[id as usize].as_bytes(), &[0], table)?;
    Ok(Vocabulary::from_bytes(built.as_bytes())?)
}

#[test]
fn an_object_is_written_to_its_end() -> Result<(), Box<dyn Error>> {
    let (mut table, mut storage) = (vec![0; Vocabulary::table_size(10, 20)], [0; 1024]);
    let vocabulary = vocabulary(&mut table)?;
    let text = r#"object ::= "{\"" [ab]+ "\":" [0-9]{2,4} "}""#;
    let grammar =
        Compiler::new().root("object").vocabulary(vocabulary).compile(text, &mut storage)?;
    let matcher = Matcher::new(Grammar::from_bytes(grammar.as_bytes())?, vocabulary, [0; 512])?;
    let sampler: Sampler = Sampler::new(Chain::new().mask().top_k(4).dist(), 3)?;
    let mut sampler = Constrained::new(sampler, matcher).with_mask_buffer([0; 1]);
    sampler.accept(9, false)?;
    let mut start = vec![0; sampler.saved_size()];
    sampler.save(&mut start)?;

    let mut text = String::new();
    loop {
        let token = sampler.sample_with(Request::new(&LOGITS).bias(&[(8, 0.5)]))?;
        sampler.accept(token, true)?;
        if vocabulary.is_end(token) {
            break;
        }
        text += str::from_utf8(vocabulary.bytes(token).ok_or("no such token")?)?;
    }
    assert!(sampler.is_complete());
    assert_eq!(format!("{text:?}"), "\"{\\\"aaaab\\\":123}\"");

    sampler.restore(&start)?;
    assert_eq!(sampler.clone().sample(&LOGITS)?, 1);
    assert!(sampler.accept(2, true).is_err() && sampler.set_matcher(None).is_some());
    Ok(())
}

#[test]
fn a_matcher_alone_and_lists_from_text() -> Result<(), Box<dyn Error>> {
    let mut table = [0; 512];
    let vocabulary = vocabulary(&mut table)?;
    let mut storage = vec![0; Grammar::storage_bound(grammar::JSON.len())];
    let json = Grammar::compile(grammar::JSON, &mut storage)?;
    let mut matcher = Matcher::new(json, vocabulary, vec![0; 1280])?;
    matcher.accept(1)?;
    let mut mask = vec![0; vocabulary.mask_words()];
    matcher.fill_mask(&mut mask)?;
    assert_eq!((mask[0], matcher.allows(2)?), (0b1100, true));

    let error = Grammar::compile("root ::=\n  nowhere", &mut [0; 512]).unwrap_err();
    assert_eq!((error.line, error.column), (2, 3));

    let mut sampler: Sampler = Sampler::new(Chain::new().dry(0.8, 1.75, 2, 64).greedy(), 0)?;
    sampler.set_text_breakers(vocabulary, [":"])?;
    sampler.set_text_bias(vocabulary, &[(1, 0.0)], &[("23", 1.0)])?;
    assert_eq!(Some(sampler.sample(&LOGITS)?), vocabulary.find("23"));
    Ok(())
}

#[test]
fn stops_hold_text_back() -> Result<(), Box<dyn Error>> {
    let mut stops = StopMatcher::new(&["\nUser:"], &[&[7, 7]])?;
    let Progress { stop, hold, .. } = stops.push(1, b"Yes.\nUs");
    assert_eq!((stop, hold), (None, 3));
    assert_eq!(stops.push(2, b"er: ").stop, Some(Stop::String(0)));
    stops.reset();
    assert_eq!([7, 7].map(|token| stops.push(token, b"x").stop), [None, Some(Stop::Sequence(0))]);
    Ok(())
}
