//! llama.cpp's command lines.

use crate::support::{assert_refused, assert_warns, flags, load};

#[test]
fn a_command_is_found_however_it_was_pasted() {
    for text in [
        "--temp 0.6 --top-k 20",
        "\u{feff}--temp 0.6\n\u{feff}--top-k\u{200b} 20",
        "```json\n{\"n\": 1, \"temperature\": 0.6, \"top_k\": 20}\n```\n",
        "--top_k=20.0\n\n--temp\n.6\n",
        "$ ./build/bin/llama-cli -m a.gguf -t 8 -n -1 --temp '0.6' \\\r\n  --top-k \"20\" \\",
        "llama-server --temp 0.6 \\ \n  --top-k 20 \\ # it's best\n  --jinja # --min-p 0.5",
        "C:\\llama\\llama-cli.exe -m C:\\models\\a.gguf ^\r\n --temp 0.6 ^\r\n --top-k 20\r\nREM it's done",
        ".\\llama-server.exe `\n --temp 0.6 `\n --top-k 20",
        "#!/bin/sh\nset -eu\nls -l x\nCUDA_VISIBLE_DEVICES=0 llama-cli --temp 0.6 --top-k 20 | less -s",
        "cd x && ln -s a b; ./main --temp 0.6 --top-k 20 > log 2>&1 &",
        "docker run -l a=b -e LLAMA_ARG_TOP_K=20 ghcr.io/ggml-org/llama.cpp:server --temp 0.6",
        "export LLAMA_ARG_TOP_K=5 LLAMA_ARG_CTX_SIZE=9\nllama-cli --top-k 20 --temp 0.6",
        "LLAMA_ARG_TEMPERATURE=0.6\nLLAMA_ARG_TOP_K=\"20\"",
        "llama-cli -p '--temp 2' -sys --min-p --temp 0.6 -p \"a\n--top-p 0 # b\" --top-k 20",
        "```sh\nllama-cli --temp\u{a0}0.6 --top-k 20\n```",
        r#"curl -s localhost:8080/completion -d '{"temperature": 0.6, "top_k": 20}'"#,
    ] {
        assert_eq!(flags(text), "--temp 0.6 --top-k 20", "{text}");
    }
}

#[test]
fn llama_cpps_other_flags_are_not_taken_for_misspellings() {
    let others = "--keep --tags --tools --top-k=40 --perf --port --props --slots --spec-type -sp -sps \
                  -st -sm -ts -tb -to -td -hft -fit --special --escape --no-escape --draft-min \
                  --draft-p-min --prompt-cache --penalize-nl --repack --backend-sampling --mmap --dry-run \
                  --reasoning-format --no-prefill-assistant --slot-prompt-similarity";
    assert_eq!(flags(others), "");
}

#[test]
fn a_command_gives_its_stops_seed_and_length() {
    let config = load(r#"llama-cli -r 'User:' --reverse-prompt="\n\n" -r <|end|> -s 7 -n 32"#);
    assert_eq!(config.stops(), ["User:", "\n\n", "<|end|>"]);
    assert_eq!((config.seed(), config.max_tokens()), (Some(7), Some(32)));
    assert_eq!(load("-s 4294967295").seed(), None);
    assert_eq!(flags("--samplers top_k;temp"), "--top-p 1 --min-p 0");
}

#[test]
fn lists_have_no_fixed_room() {
    let config = load(&"-l 1+1 --dry-sequence-breaker abc ".repeat(300));
    assert_eq!((config.bias().len(), config.breakers().len()), (300, 300));
}

#[test]
fn faults_name_the_flag_as_typed() {
    assert_refused("llama-cli --top_p 1.5", "--top_p", "from 0 to 1");
    assert_refused("llama-cli --temp $T", "--temp", "'$T'");
    assert_refused("llama-cli --temp --top-k 3", "--temp", "cannot take");
    assert_refused("LLAMA_ARG_TOP_K=many llama-cli", "LLAMA_ARG_TOP_K", "'many'");
    for typed in ["--tmep", "-temp", "--Temp", "–temp", "--temprature", "--temp0.7"] {
        assert_refused(&format!("llama-cli {typed} 0.7"), typed, "write --temp,");
    }
    assert_refused("--repetition-penalty 1.1", "--repetition-penalty", "write --repeat-penalty");
    assert_refused("--mirostat-tau=4", "--mirostat-tau", "write --mirostat-ent");
    assert_refused("--cfg-scale 2", "--cfg-scale", "write --guidance-scale");
    assert_refused("llama-cli -p it's", "", "ends inside quotes");
    assert_refused("--top-k 1 \x1b[32m--temp 1", "", "colour codes");
    assert_refused("--rep-pen 1.1", "--rep-pen", "write --repeat-penalty");
    assert_warns(
        "--temp 1 --max-tokens 9",
        "--max-tokens is left out: llama.cpp ignores it; write",
    );
    assert_warns("./run stories15M.bin -t 0.8 -p 0.9", "a file has no sampling settings");
}
