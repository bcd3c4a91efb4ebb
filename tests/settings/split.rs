//! `picosampler::config::split`.

use picosampler::config::split;

fn words(line: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let mut line = line.as_ref().to_vec();
    split(&mut line).map(|words| words.map(String::from).collect()).map_err(|e| e.to_string())
}

#[test]
fn a_line_splits_as_in_a_shell() {
    for (line, expected) in [
        ("", &[][..]),
        (" \t\r\n", &[]),
        ("  a  b\tc\r\n", &["a", "b", "c"]),
        (r#"'' "" a"#, &["", "", "a"]),
        ("a ''", &["a", ""]),
        (r#"a" b"'c "d' é\ \é"#, &["a bc \"d", "é é"]),
        (r#""\"\\\$\n" '\n'"#, &[r#""\$\n"#, r"\n"]),
        (r"$'\n\t\x41\'\xff\q' $HOME", &["\n\tA'\\xff\\q", "$HOME"]),
        ("a \\\n b\\\r\nc", &["a", "bc"]),
    ] {
        assert_eq!(words(line).unwrap(), expected, "{line}");
    }
}

#[test]
fn an_unfinished_or_garbled_line_is_refused() {
    for line in ["it's", "\"a", r"$'a\'"] {
        assert!(words(line).unwrap_err().contains("ends inside quotes"), "{line}");
    }
    assert!(words("a\\").unwrap_err().contains("backslash"));
    assert!(words(b"caf\xe9").unwrap_err().contains("UTF-8"));
}
