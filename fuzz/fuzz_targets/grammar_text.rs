//! Any text is refused at a place inside it, or compiles to a table that loads and works.
#![no_main]

use std::sync::LazyLock;

use picosampler::grammar::{Cause, Compiler, Grammar};
use picosampler::vocabulary::Vocabulary;
use testkit::grammar::invariants;

/// Enough lower-case words that their group is decided at once, and a little of all else.
static VOCABULARY: LazyLock<Vocabulary<'_>> = LazyLock::new(|| {
    let mut tokens: Vec<Vec<u8>> =
        (0..24).map(|n| vec![b'a' + n; 1 + usize::from(n % 4)]).collect();
    tokens.extend(b"\0 \"(),-01:A[\\]{}\x80\xA9\xC3\xE0\xED\xF4".map(|byte| vec![byte]));
    tokens.extend(["", "", "<a>", "é", "€", "ab", "\":"].map(Vec::from));
    let storage = vec![0; 4096].leak();
    Vocabulary::build(tokens.len() as u32, |id| &tokens[id as usize], &[46], storage).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut storage = vec![0; Grammar::storage_bound(text.len())];
    match Compiler::new().vocabulary(*VOCABULARY).compile(text, &mut storage) {
        Ok(grammar) => {
            assert_eq!(Grammar::from_bytes(grammar.as_bytes()), Ok(grammar));
            invariants::drive(grammar, *VOCABULARY, &text[text.len() - 4..], true);
        }
        Err(error) => assert!(error.offset <= text.len() && error.cause != Cause::StorageFull),
    }
});
