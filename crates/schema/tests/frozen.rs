//! Programs written against release 0.1.1. Never edit them: they must compile and pass for good.

use picosampler::grammar::{Builder, Constrained, Grammar, Matcher, Trigger};
use picosampler::vocabulary::{Token, Vocabulary};
use picosampler::{Chain, F32, Finish, List, Request, Sampler, TryStream};
use picosampler_schema::{Calls, Compiler, ErrorKind};

const END: u32 = 128;
const TOKENS: usize = 129;
const LAMP: &str = r#"{
    "type": "object",
    "properties": {"on": {"type": "boolean"}, "level": {"enum": [1, 2, 3]}},
    "required": ["on", "level"]
}"#;

/// A token for each ASCII character, and one that ends the text.
fn ascii() -> Vocabulary<'static> {
    let bytes = Vec::from_iter(0..128_u8);
    let token = |id: u32| {
        bytes.get(id as usize..=id as usize).map_or(Token::Special(b"<end>"), Token::Text)
    };
    Vocabulary::build_named(TOKENS as u32, token, &[END], vec![0; 8192].leak()).unwrap()
}

/// Takes what is forced, and pushes even logits for the rest.
fn write(grammar: Grammar<'_>, limit: u32) -> String {
    let storage = vec![0; 4096 + grammar.limit_words()];
    let mut matcher = Matcher::new(grammar, ascii(), storage).unwrap();
    matcher.set_limit(Some(limit)).unwrap();
    let sampler: Sampler = Sampler::new(Chain::new().dist(), 7).unwrap();
    let (mut sampler, mut text) = (Constrained::new(sampler, matcher), String::new());
    loop {
        let mut forced = [0];
        let token = match sampler.matcher_mut().unwrap().forced_tokens(&mut forced).unwrap() {
            &[token] => token,
            _ => {
                let mut step = sampler.begin(TOKENS).unwrap();
                loop {
                    while let Some(first) = step.next_needed() {
                        step.push(first, &[0.0_f32]).unwrap();
                    }
                    if let Finish::Token(token) = step.finish().unwrap() {
                        break token;
                    }
                }
            }
        };
        sampler.accept(token, true).unwrap();
        if token == END {
            return text;
        }
        text.push(char::from(token as u8));
    }
}

#[test]
fn schemas_patterns_and_tools() {
    let compiler = Compiler::new().whitespace(0).undeclared_keys(false).decimal_multiples(true);
    let lamp = compiler.schema(LAMP).unwrap();
    assert!(lamp.warnings().is_empty());
    let table = lamp.into_bytes();
    let tools = format!(r#"[{{"name": "lamp", "parameters": {LAMP}}}]"#);
    let calls = Calls::between("<", ">").required(true).parallel(false);
    let texts = [
        write(Grammar::from_bytes(&table).unwrap(), 40),
        write(compiler.tools(&tools, calls).unwrap().grammar(), 80),
        write(compiler.pattern(r"\d{3}", "u").unwrap().grammar(), 9),
        write(compiler.choice(&["yes", "no"]).unwrap().grammar(), 9),
        write(compiler.any_object().unwrap().grammar(), 3),
        write(compiler.schema_after("|", r#"{"const": 1}"#).unwrap().grammar(), 3),
    ];
    let call = r#"<{"name":"lamp","arguments":{"on":false,"level":3}}>"#;
    assert_eq!(texts, [r#"{"on":false,"level":1}"#, call, "037", "no", "{}", "|1"]);

    let error = compiler.schema(r##"{"$ref": "#/nowhere"}"##).unwrap_err();
    assert_eq!((error.kind(), error.pointer()), (ErrorKind::Reference, "/$ref"));
}

#[test]
fn a_built_grammar_behind_a_trigger() {
    let (mut storage, mut outer) = ([0; 2048], [0; 4096]);
    let mut builder = Builder::new(&mut storage).unwrap();
    let digit = builder.class(['0'..='9']).unwrap();
    let parts = [builder.text("on ").unwrap(), builder.repeat(digit, 1, Some(1)).unwrap()];
    let root = builder.sequence(parts).unwrap();
    let grammar = builder.finish(root).unwrap();
    let grammar = grammar.triggered(&[Trigger::text("!")], &mut outer).unwrap();

    let mut matcher = Matcher::new(grammar, ascii(), [0; 1280]).unwrap();
    "Hi!".bytes().for_each(|byte| matcher.accept(byte.into()).unwrap());
    assert_eq!(matcher.forced_bytes(&mut [0; 8]).unwrap(), b"on ");
}

#[test]
fn lengths_phrases_and_a_stream_that_can_fail() {
    let chain = Chain::new().banned_phrases().min_new_tokens(3).greedy();
    let mut sampler: Sampler = Sampler::new(chain, 0).unwrap();
    sampler.set_tokens(List::EndTokens, &[0]).unwrap();
    sampler.set_banned_phrases(&["aa"]).unwrap();
    sampler.end_prompt();
    assert!(sampler.is_one_pass());

    let mut tile = [0.0; 3];
    let broken = TryStream::new(3, F32, &mut tile, |_, _: &mut [f32]| Err("bus"));
    let texts = ["", "a", "b"];
    assert_eq!(broken.run(|it| sampler.sample_with(Request::new(it).texts(&texts))), Err("bus"));
    for _ in 0..4 {
        let token = sampler.sample_with(Request::new(&[3.0_f32, 2.0, 1.0]).texts(&texts)).unwrap();
        sampler.accept(token).unwrap();
    }
    assert_eq!((sampler.history(), sampler.new_tokens()), (&[1, 2, 1, 0][..], Some(4)));
}
