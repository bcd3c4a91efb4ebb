//! Any text, as a schema, a list of tools or a pattern, is refused or compiles to a table that works.
//! What a schema's table lets be finished is JSON.
#![no_main]

use std::sync::LazyLock;

use picosampler::grammar::{Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler_schema::{Calls, Compiler};
use testkit::grammar::cases::{allowed_ids, build_table};

const END: u32 = 0;
const LIMIT: u32 = 24;

/// Each byte is the token of its own number.
static VOCABULARY: LazyLock<Vocabulary<'_>> = LazyLock::new(|| {
    let tokens: Vec<_> = (0..=u8::MAX).map(|byte| [byte]).collect();
    Vocabulary::from_bytes(build_table(&tokens, &[END]).unwrap().leak()).unwrap()
});

/// A whole text, unless the limit or the storage is too small for one.
fn write(grammar: Grammar<'_>, choices: &[u8]) -> Option<Vec<u8>> {
    let mut matcher =
        Matcher::new(grammar, *VOCABULARY, vec![0; 4096 + grammar.limit_words()]).ok()?;
    matcher.set_limit(Some(LIMIT)).ok()?;
    let (mut text, mut mask) = (Vec::new(), [0; 8]);
    for &choice in choices.iter().rev().chain(&[0; LIMIT as usize]) {
        matcher.fill_mask(&mut mask).ok()?;
        let allowed: Vec<_> = allowed_ids(&mask).collect();
        assert!(!allowed.is_empty(), "a dead end after {text:?}");
        match allowed[usize::from(choice) % allowed.len()] {
            END => return Some(text),
            token => {
                matcher.accept(token).ok()?;
                text.push(token as u8);
            }
        }
    }
    panic!("the limit was passed with {text:?}")
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let compiler = Compiler::new().whitespace(1);
    let (compiled, is_json) = match text.as_bytes().first() {
        Some(b'{') => (compiler.schema(text), true),
        Some(b'[') => (compiler.tools(text, Calls::between("<", ">")), false),
        _ => (compiler.pattern(text, "u"), false),
    };
    let written = compiled.ok().and_then(|compiled| write(compiled.grammar(), text.as_bytes()));
    if let Some(written) = written.filter(|_| is_json) {
        serde_json::from_slice::<serde_json::Value>(&written).unwrap();
    }
});
