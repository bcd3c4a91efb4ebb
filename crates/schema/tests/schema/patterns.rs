use picosampler_schema::{Compiler, ErrorKind};

use crate::support::{check, check_with, warned};

#[track_caller]
fn check_pattern(source: &str, flags: &str, taken: &[&str], refused: &[&str]) {
    check_with(Compiler::new().pattern(source, flags), taken, refused);
}

#[test]
fn the_dialect_is_ecmascripts() {
    check_pattern(r"\d\w\s", "", &["1_\u{feff}"], &["٣a ", "1é ", "1a\u{85}", "1a  "]);
    check_pattern(r"[[a&&~~-]+[\w-.][^][\b]", "", &["[&~-.\n\u{8}"], &["b..\u{8}"]);
    check_pattern(r"a[]|b{|c}]|\<\cJ\x41\u0042\/", "", &["b{", "c}]", "<\nAB/"], &["a", "b"]);
    check_pattern(r"(?<year>\d{2,4}?)(?:-\d)*", "g", &["2024-1-2"], &["2", "20245"]);
    check_pattern(r"\ud83d\ude00\u{1F601}[\ud800-\udfffx]", "u", &["😀😁x"], &["😀😁y"]);
}

#[test]
fn flags_are_followed() {
    check_pattern("k[^a-c]", "i", &["Kd", "kZ"], &["kB", "\u{212a}d"]);
    check_pattern(".", "", &["é"], &["\n", "\u{2028}", "😀"]);
    check_pattern(".", "su", &["\n", "😀"], &[""]);
}

#[test]
fn assertions_look_ahead() {
    check_pattern(r"^(?=.*\d)(?!.*(?=ab)a)\w{3}$", "", &["ba1"], &["ab1", "bac"]);
    check_pattern(
        r"(a|-)\b(a|-)|x\B.|y^z|w$.?",
        "",
        &["a-", "-a", "xx", "w"],
        &["aa", "--", "x-", "yz", "ww"],
    );
}

#[cfg(feature = "unicode")]
#[test]
fn properties_are_known() {
    check_pattern(r"\p{Lu}\P{L}[\p{Script=Greek}\d]", "u", &["É1λ", "A 2"], &["é1λ", "AAλ"]);
}

#[test]
fn what_is_not_regular_or_not_ecmascript_is_refused() {
    let kind = |source, flags| Compiler::new().pattern(source, flags).unwrap_err().kind();
    for (source, flags) in [(r"(a)\1", ""), ("(?<!a)b", ""), ("(?i)a", ""), ("a", "m"), ("é", "i")]
    {
        assert_eq!(kind(source, flags), ErrorKind::Unsupported, "{source}");
    }
    for source in ["(", "[a", "[b-a]", "a{2,1}", "a{,2}", "a++", r"\Z", r"\u12", "\\", "😀"] {
        assert_eq!(kind(source, ""), ErrorKind::Invalid, "{source}");
    }
}

#[test]
fn a_schemas_pattern_is_searched_for_in_the_unescaped_text() {
    check(r#"{"pattern": "a\"\\\\\\n"}"#, &[r#""xa\"\\\ny""#], &[r#""a\"\\n""#, r#""a"\\n""#]);
    check(
        r#"{"pattern": "^[^a]+$", "maxLength": 2}"#,
        &[r#""\t\u0001""#],
        &[r#""\u0061""#, r#""bbb""#],
    );
}

#[test]
fn a_schemas_pattern_holds_in_other_validators_too() {
    check(r#"{"pattern": "^\\D\\S[\\w\\W]$"}"#, &[r#""ééé""#], &[r#""٣aa""#, r#""a\u001ca""#]);
    assert_eq!(warned(&check(r#"{"pattern": "^\\W$"}"#, &[r#""-""#], &[r#""é""#])), ["/pattern"]);
    check(r#"{"not": {"pattern": "^\\w$"}}"#, &[r#""-""#], &[r#""é""#, r#""a\n""#]);
}

#[test]
fn a_generous_maximum_leaves_room_for_a_long_url() {
    let url = |length| format!(r#""https://example.org/{0}%20?{0}""#, "a".repeat(length));
    let compiled = check(
        r#"{"format": "uri", "minLength": 1, "maxLength": 2083}"#,
        &[&url(60)],
        &[&url(1030)],
    );
    assert!(compiled.as_bytes().len() < 10_000);
    let escapes = |count| format!(r#""x{}""#, "%20".repeat(count));
    check(r#"{"pattern": "^x(a|%20)*$", "maxLength": 9001}"#, &[&escapes(2990)], &[&escapes(3001)]);
}

#[test]
fn counts_that_are_too_large_are_lowered_with_a_warning() {
    let compiled = check(r#"{"pattern": "^a{1,100000}$"}"#, &[r#""aaa""#], &[r#""""#]);
    assert_eq!(warned(&compiled), ["/pattern"]);
    let long = format!("\"{}\"", "a".repeat(300));
    check(r#"{"not": {"pattern": "^a{1,100000}$"}}"#, &[r#""b""#], &[&long]);
}

#[test]
fn a_braced_code_needs_the_u_flag() {
    check_with(Compiler::new().pattern(r"\u{41}", "u"), &["A"], &["u"]);
    assert_eq!(Compiler::new().pattern(r"\u{41}", "").unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn pydantics_formats_are_known() {
    let uuid =
        |version, variant| format!(r#""123e4567-e89b-{version}2d3-{variant}456-426614174000""#);
    check(r#"{"format": "uuid4"}"#, &[&uuid(4, 'a')], &[&uuid(1, 'a'), &uuid(4, 'c')]);
    check(r#"{"format": "ipvanyaddress"}"#, &[r#""10.0.0.1""#, r#""::1""#], &[r#""10.0.0""#]);
}
