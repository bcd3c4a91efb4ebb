//! Ollama's Modelfiles.

use picosampler::config::{Config, Dialect};

use crate::support::{assert_refused, assert_warns, flags, layers, load};

#[test]
fn only_parameter_lines_count() {
    for text in [
        "PARAMETER top_k 20",
        "\u{feff}# it's mine\r\n\r\nFrom ./a\r\n\tParameter\ttop_k   \"20\" \r\nPARAMETER num_ctx 9",
        "FROM a.gguf\rPARAMETER top_k 5\rPARAMETER top_k 20 # fewer\r#PARAMETER top_k 6",
        "FROM a.gguf\nSYSTEM \"One \"word\" # here\"\nPARAMETER top_k 20\nSYSTEM It's \"odd",
        "FROM a.gguf\nPARAMETER top_k 20\nSYSTEM \"two\nPARAMETER top_k 7\nlines\"",
        "FROM a.gguf\nTEMPLATE \"\"\"\nsay \"\"\" and \"\nPARAMETER top_k 7\n\"\"\"\nPARAMETER top_k 20",
        "FROM a.gguf\nPARAMETER top_k 20\nMESSAGE user \"\"\"Hi\nPARAMETER top_k 7\"\"\"\nLICENSE \"\"",
    ] {
        assert_eq!(flags(text), "--top-k 20 --top-p 0.9 --min-p 0", "{text}");
    }
}

#[test]
fn stops_add_up_and_keep_their_text() {
    let config = load(
        "FROM a.gguf\r\nPARAMETER stop <|end|>\r\nPARAMETER stop \" User: \" # mine\r\n\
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
    let start = "FROM a.gguf\nSYSTEM \"\"\"\n\"\"\"\n";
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

#[test]
fn what_ollama_ignores_is_left_out_with_a_warning() {
    for line in ["mirostat 2", "mirostat_tau 4", "tfs_z 0.5", "dry_multiplier 1", "max_tokens 9"] {
        let text = format!("PARAMETER {line}\nPARAMETER top_k 20");
        assert_eq!(load(&text).chain(), load("PARAMETER top_k 20").chain());
        assert_warns(
            &text,
            &format!("{} is left out: Ollama ignores it", line.split(' ').next().unwrap()),
        );
    }
    assert_eq!(flags("PARAMETER mirostat 0\nPARAMETER tfs_z 1"), "--top-p 0.9 --min-p 0");
}

#[test]
fn a_base_models_parameters_are_missed_unless_they_are_the_layer_below() {
    let derived = "FROM house:3b # ours\nPARAMETER temperature 0.35";
    assert_warns(derived, "the parameters of the base model house:3b are unknown");
    for path in ["/m/blobs/sha256-0a", "../house", "house.gguf", r"C:\m\house", "\"a b.gguf\""] {
        let config = layers(&[&format!("FROM {path}\nPARAMETER top_k 20"), derived]).unwrap();
        assert_eq!(config.warnings(), [""; 0]);
        assert_eq!(config.to_flags().unwrap(), "--temp 0.35 --top-k 20 --top-p 0.9 --min-p 0");
    }
}

#[test]
fn a_request_to_ollama_is_told_by_its_address_or_its_options() {
    let options = r#""options": {"top_k": 20, "num_predict": 9, "stop": ["a"], "num_ctx": 9}"#;
    for text in [
        format!(r#"{{"messages": [], {options}}}"#),
        format!("curl http://localhost:11434/api/chat -d '{{{options}}}'"),
        format!("curl --data='{{{options}}}' \"$HOST/api/generate\" | jq -r .response"),
    ] {
        let config = load(&text);
        assert_eq!(flags(&text), "--top-k 20 --top-p 0.9 --min-p 0");
        assert_eq!((config.max_tokens(), config.stops()), (Some(9), &["a".into()][..]));
    }
    let misplaced =
        r#"curl h/api/generate -d '{"prompt": "", "top_k": 3, "options": {"seed": 1}}'"#;
    assert_warns(misplaced, "top_k is left out: Ollama reads settings only inside options");
    assert_warns(r#"{"model": "house", "options": {"seed": 1}}"#, "the parameters of the base");
    assert_refused("curl localhost:11434/v1/chat/completions -d '{}'", "", "defaults of its own");
}
