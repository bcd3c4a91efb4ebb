//! Syntax, refusals and limits.

use picosampler::grammar::{Cause, Compiler, Grammar, JSON, Matcher};

use crate::support::{self, allowed, byte_matcher, compile, matches};

#[test]
fn faults_give_their_cause_line_and_column() {
    let faults: &[(&str, Cause, u32, u32)] = &[
        ("", Cause::NoRoot, 1, 1),
        ("a ::= root", Cause::NoRoot, 1, 1),
        ("root ::= \"é\" b", Cause::UndefinedRule, 1, 14),
        ("\u{FEFF}root ::= b", Cause::UndefinedRule, 1, 10),
        ("\r\n\r\n\rroot ::= b", Cause::UndefinedRule, 4, 10),
        ("root ::= \"a\"\n | \"b\"", Cause::ExpectedRule, 2, 2),
        ("root = \"a\"", Cause::ExpectedDefinition, 1, 6),
        ("root ::= a_b", Cause::UnderscoreInName, 1, 11),
        ("root ::= a |\na ::= \"a\"", Cause::RuleRunsOn, 2, 3),
        ("root ::= “a”", Cause::UnexpectedCharacter, 1, 10),
        ("root ::= \"a\")", Cause::UnexpectedCharacter, 1, 13),
        ("root ::= \"a", Cause::UnclosedLiteral, 1, 10),
        ("root ::= [a-", Cause::UnclosedClass, 1, 10),
        ("root ::= (() \"a\"\n", Cause::UnclosedGroup, 1, 10),
        ("root ::= \"\\x4\"", Cause::BadEscape, 1, 11),
        ("root ::= [\\d]", Cause::BadEscape, 1, 11),
        ("root ::= ! <[1]>", Cause::BadToken, 1, 10),
        ("root ::= <[1>", Cause::BadToken, 1, 10),
        ("root ::= <[3-2]>", Cause::BadToken, 1, 10),
        ("root ::= <[1,]>", Cause::BadToken, 1, 10),
        ("root ::= !<[1, 2]>", Cause::BadToken, 1, 10),
        ("root ::= .{2001,}", Cause::CountTooLarge, 1, 12),
        ("root ::= <a>", Cause::NoVocabulary, 1, 10),
        ("root ::= .{,2}", Cause::BadCount, 1, 12),
        ("root ::= .{99999999999}", Cause::CountTooLarge, 1, 12),
        ("root ::= .{3,2}", Cause::CountsReversed, 1, 12),
        ("root ::= . | *", Cause::NothingToRepeat, 1, 14),
        ("root ::= . \"\"*", Cause::NothingToRepeat, 1, 14),
        ("root ::= []+", Cause::NothingToRepeat, 1, 12),
        ("root ::= .{0}*", Cause::NothingToRepeat, 1, 14),
        ("root ::= . a\na ::= .? b\nb ::= (a)", Cause::LeftRecursion, 2, 1),
        ("root ::= .\nunused ::= ()+ unused", Cause::LeftRecursion, 2, 1),
    ];
    for &(text, cause, line, column) in faults {
        let error = compile(text).expect_err(text);
        assert_eq!((error.cause, error.line, error.column), (cause, line, column), "{text}");
    }
    let error = compile(b"root ::= \"\xE9\"").unwrap_err();
    assert_eq!(error.to_string(), "line 1, column 11: the text is not UTF-8; save it as UTF-8");
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_change_the_table() {
    for text in [JSON.replace('\n', "\r\n"), JSON.replace('\n', "\r"), format!("\u{FEFF}{JSON}")] {
        assert_eq!(compile(text), compile(JSON));
    }
}

#[test]
fn corners_of_the_syntax_mean_what_they_should() {
    let corners = [
        (r#""a" [] [^] "b""#, "ab", "a"),
        (r"[^z-a]", "€", ""),
        (r#""\uD800" | "\U00110000" | "b""#, "b", "\u{FFFD}"),
        (r#"("a"){2}{1,2}"#, "aaaa", "aaa"),
        (r#""a"{1}{2} ()*"#, "aa", "a"),
        (r"[a-c-e]+", "b-e", "d"),
        (r"[c-da-eb]+", "abcde", "f"),
    ];
    for (body, good, bad) in corners {
        let mut matcher = byte_matcher(&format!("root ::= {body}"), 500);
        assert!(matches(&mut matcher, good) && !matches(&mut matcher, bad), "{body}");
    }
}

#[test]
fn a_token_given_as_text_is_the_first_with_those_bytes() {
    let vocabulary = support::vocabulary(&["<", "<a>", "<a>", "a>"], &[]);
    let (compiler, mut storage) = (Compiler::new().vocabulary(vocabulary), vec![0; 512]);
    let error = compiler.compile("root ::= <b>", &mut storage).unwrap_err();
    assert_eq!(error.cause, Cause::UnknownToken);
    let grammar = compiler.compile("root ::= <a>", storage.leak()).unwrap();
    assert_eq!(allowed(&mut Matcher::new(grammar, vocabulary, vec![0; 99]).unwrap()), [1]);
}

#[test]
fn limits_are_exact() {
    let cause = |text: String| compile(text).err().map(|error| error.cause);
    let nested = |depth| format!("root ::= {}{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!([cause(nested(65_535)), cause(nested(65_536))], [None, Some(Cause::TooLarge)]);
    assert_eq!(cause(format!("root ::= \"{}\"", "a".repeat((1 << 20) - 11))), None);
    let padded = |length: usize| "root ::=".to_owned() + &" ".repeat(length - 8);
    assert_eq!(
        [cause(padded(1 << 20)), cause(padded((1 << 20) + 1))],
        [None, Some(Cause::TooLarge)]
    );
    let dots = |count| format!("root ::= {}", ".".repeat(count));
    assert_eq!([cause(dots(21_845)), cause(dots(21_846))], [None, Some(Cause::TooLarge)]);
}

#[test]
fn groups_nest_as_deep_as_the_storage_allows() {
    let text = format!("root ::= {}{}", r#"("b" | "a" "#.repeat(300), ")?".repeat(300));
    let mut matcher = byte_matcher(&text, 200);
    assert!(matches(&mut matcher, &("a".repeat(299) + "b")));
    assert!(!matches(&mut matcher, &"a".repeat(301)));
    assert_eq!(Grammar::compile(&text, &mut [0; 4000]).unwrap_err().cause, Cause::StorageFull);
    let error = compile(&text[..text.len() - 2 * 200]).unwrap_err();
    assert_eq!((error.cause, error.column), (Cause::UnclosedGroup, 10 + 11 * 199));
}

#[test]
fn a_long_chain_of_rules_takes_no_stack() {
    let chain: String = (0..20_000).map(|rule| format!("r{rule} ::= r{}\n", rule + 1)).collect();
    assert!(compile(format!("root ::= r0\n{chain}r20000 ::= .")).is_ok());
    let error = compile(format!("root ::= r0\n{chain}r20000 ::= root")).unwrap_err();
    assert_eq!((error.cause, error.line), (Cause::LeftRecursion, 1));
}

#[test]
fn any_storage_gives_the_same_table_or_says_that_it_is_full() {
    let expected = compile(JSON).unwrap();
    let mut fitted = 0;
    for size in (0..4000).step_by(7) {
        match Grammar::compile(JSON, &mut vec![0xFF; size]) {
            Ok(grammar) => fitted += usize::from(grammar == expected),
            Err(error) => assert_eq!((error.cause, fitted), (Cause::StorageFull, 0)),
        }
    }
    assert!(fitted > 0);
}
