//! Ollama's Modelfiles.

use picosampler::config::{Config, Dialect};

use crate::support::{assert_refused, flags, load};

#[test]
fn only_parameter_lines_count() {
    for text in [
        "PARAMETER top_k 20",
        "\u{feff}# it's mine\r\n\r\nFrom a\r\n\tParameter\ttop_k   \"20\" \r\nPARAMETER num_ctx 9",
        "FROM a\rPARAMETER top_k 5\rPARAMETER top_k 20 # fewer\r#PARAMETER top_k 6",
        "FROM a\nSYSTEM \"One \"word\" # here\"\nPARAMETER top_k 20\nSYSTEM It's \"odd",
        "FROM a\nPARAMETER top_k 20\nSYSTEM \"two\nPARAMETER top_k 7\nlines\"",
        "FROM a\nTEMPLATE \"\"\"\nsay \"\"\" and \"\nPARAMETER top_k 7\n\"\"\"\nPARAMETER top_k 20",
        "FROM a\nPARAMETER top_k 20\nMESSAGE user \"\"\"Hi\nPARAMETER top_k 7\"\"\"\nLICENSE \"\"",
    ] {
        assert_eq!(flags(text), "--top-k 20 --top-p 0.9 --min-p 0", "{text}");
    }
}

#[test]
fn stops_add_up_and_keep_their_text() {
    let config = load(
        "FROM a\r\nPARAMETER stop <|end|>\r\nPARAMETER stop \" User: \" # mine\r\n\
         PARAMETER stop ### A\r\nPARAMETER stop \"\"\"\r\n\"x\"\r\n\"\"\"\r\nPARAMETER stop \"\\n\"\r\n\
         PARAMETER seed 42\r\nPARAMETER num_predict 7",
    );
    assert_eq!(config.stops(), ["<|end|>", " User: ", "### A", "\n\"x\"\n", "\\n"]);
    assert_eq!((config.seed(), config.max_tokens()), (Some(42), Some(7)));
}

#[test]
fn ollamas_options_are_read_from_json_if_it_is_named() {
    for text in [r#"{"prompt": "", "options": {"top_k": 20}}"#, r#"{"top_k": 20}"#] {
        let mut config = Config::new();
        config.load(text, Some(Dialect::Ollama)).unwrap();
        assert_eq!(config.chain(), load("PARAMETER top_k 20").chain());
    }
}

#[test]
fn faults_name_the_line_and_the_key() {
    let start = "FROM a\nSYSTEM \"\"\"\n\"\"\"\n";
    for (line, key, cause) in [
        ("PARAMETER top_p 0,9", "top_p", "line 4: top_p cannot take '0,9'"),
        ("PARAMETER top_p", "top_p", "line 4"),
        ("PARAMETER top_p = 0.9", "top_p", "'= 0.9'"),
        ("PARAMETER top_p=0.9", "top_p=0.9", "write top_p"),
        ("PARAMETER Temperature 1", "Temperature", "unknown to Ollama"),
        ("PARAMETER repetition_penalty 1.1", "repetition_penalty", "write repeat_penalty"),
        ("PARAMTER top_p 1", "PARAMTER", "no instruction"),
        ("TEMPLATE \"\"\"a\nPARAMETER top_k 1", "TEMPLATE", "line 4: TEMPLATE opens a quote"),
    ] {
        assert_refused(&format!("{start}{line}"), key, cause);
    }
}
