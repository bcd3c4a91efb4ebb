//! Scripts and other texts around a command: each gives the right settings, or says what to paste.

use crate::support::{assert_refused, assert_warns, flags};

#[test]
fn one_command_is_found_among_others() {
    for text in [
        "cmake --build . --target llama-server -j 8\npkill llama-server\nllama-server --temp 0.6 --top-k 20",
        "curl -sL -o a.gguf host/a.gguf\nllama-cli -m a.gguf --temp 0.6 --top-k 20",
        "echo \"usage: run [--temp T]\"\necho at --temp 1\nllama-cli --temp 0.6 --top-k 20 > $LOG",
        "if gpu; then\nllama-cli -ngl 9 --temp 0.6 --top-k 20\nelse\nllama-cli --temp 0.6 --top-k 20\nfi",
        "command:\n  - --temp\n  - \"0.6\"\n  - --top-k=20\nports:\n  - 80:80",
        "environment:\n  - LLAMA_ARG_TOP_K=20\ncommand: >\n  -m $MODEL\n  --temp 0.6",
        "llama-server -m a --temp 0.6 --top-k 5 &\nsleep 5\ncurl -s h/health\ncurl h -d'{\"top_k\": 20}'",
        "llama-server -m a --temp 0.6 --top-k 20&\nllama-server -m b --embedding",
        "./llama-bench -m a.gguf -n 9 -r 3\nllama-cli -m a.gguf --temp 0.6 --top-k 20",
        "llama-cli --temp 0.6 --top-k 20 -p hi| tail -s 3",
        "export LLAMA_ARG_TOP_K=20\nllama-server --temp 0.6 -ngl 9\nllama-server --temp 0.6",
        "CURL_FLAGS=(-s -L)\nMAKEFLAGS='-j 8'\nllama-cli --temp 0.6 --top-k 20",
        "llama-server --temp 0.6 &\nwget -qO- --post-data='{\"top_k\": 20}' h",
        "llama-server --temp 0.6 &\ncurl -sd'{\"top_k\": 20, \"prompt\": \"'$P'\"}' h",
        "curl h -d '{\"temperature\": 0.6, \"top_k\": 20}' | jq -r .content | head -n 3",
        "llama-server --temp 0.6 --top-k 20 &\ncurl $HOOK -d \"started on $HOST\"",
        "python check.py --model a.gguf\nllama-cli -m a.gguf --temp 0.6 --top-k 20",
        "LLAMA_ARG_TEMP=0.6 ./serve &\nreply=$(curl -s h --json '{\"top_k\": 20}' )",
    ] {
        assert_eq!(flags(text), "--temp 0.6 --top-k 20", "{text}");
    }
}

#[test]
fn several_recipes_are_never_blended() {
    for text in [
        "case $1 in\nchat) llama-server --temp 0.7 ;;\ncode) llama-server --top-k 20 ;;\nesac",
        "llama-server -m a.gguf &\nllama-server -m b.gguf --temp 0.2",
        "$BIN -m a.gguf\n$BIN -m b.gguf --temp 0.2",
        "# thinking\n--temp 0.6 --top-k 20\n# chat\n--temp 0.7 --top-p 0.8",
        "CHAT=(\n--temp 0.6\n)\nCODE=(\n--top-k 20\n)",
        "llama-cli --temp 0.6\npython judge.py --seed 1",
        "llama-cli --temp 0.6 -p hi;llama-cli --top-k 20",
        "llama-cli --temp 0.6 -p hi&&./bin/llama-cli --top-k 20",
        "LLAMA_ARG_TOP_K=3 llama-server -m a &\nllama-server -m b",
        "image: llama.cpp:server\n- LLAMA_ARG_TOP_K=3\nimage: llama.cpp:server\n- LLAMA_ARG_TEMP=1",
    ] {
        assert_refused(
            text,
            "",
            "several commands or lists of flags, and their settings differ; paste",
        );
    }
    assert_refused("LLAMA_ARG_TOP_K=1 a\nLLAMA_ARG_TOP_K=2 b", "LLAMA_ARG_TOP_K", "two values");
    assert_refused(r#"curl h -d '{"top_k": 1}'; curl h -d '{"top_k": 2}'"#, "", "several requests");
}

#[test]
fn a_setting_that_would_be_lost_is_refused() {
    for (text, key) in [
        ("command: [\"-m\", \"a\", \"--temp\", \"0.45\"]", "--temp"),
        ("image: llama.cpp:server\ncommand: [\"-n\", \"9\"]", "-n"),
        ("environment:\n  LLAMA_ARG_TOP_K: 12\ncommand: --temp 0.45", "LLAMA_ARG_TOP_K"),
        ("ENV LLAMA_ARG_TOP_K 12\nCMD llama-server", "LLAMA_ARG_TOP_K"),
        ("$env:LLAMA_ARG_TOP_K=12\nllama-server", "LLAMA_ARG_TOP_K"),
        ("OPTIONS=(--temp 0.45\n  --top-k 12)\nllama-server \"${OPTIONS[@]}\"", "--temp"),
        ("OPTIONS=(--temp 0.45\n  --top-k 12)\nllama-server -m a \"$OPTIONS\"", "--temp"),
        ("ARGS='--temp 1'\nllama-cli $ARGS --top-k 1", "--temp"),
        ("bash -c 'llama-server --top_k 3'", "--top_k"),
        ("[notes]\nmodel = a.gguf\ntop-k = 12", "top-k"),
        ("temperature: 0.7\nstop:\n  - x", "temperature"),
        ("llama-server --temp \"${HEAT:-0.45}\"", "--temp"),
        ("llama-cli -r \"$STOP\"", "-r"),
        ("LLAMA_ARG_TOP_K=$K llama-cli", "LLAMA_ARG_TOP_K"),
        ("[notes]\ntemp=0.45", ""),
        ("llama-server --temp 1 &\ncurl h -d @body.json", ""),
        ("curl h -d \"$BODY\"", ""),
        ("llama-server --temp 1 &\ncurl h -sd @body.json", ""),
        ("llama-server --temp 1 &\ncurl h/api/chat -d '{\"options\": {\"top_k\": 1}}'", ""),
        ("llama-cli --temp 1\ncurl h -d '{\"top_k\": 1}'", ""),
        ("curl h -d '{\"stop\": \"'$STOP'\"}'", "stop"),
        ("OPTIONS=(-s 4 --top-k 12 )\nllama-server \"${OPTIONS[@]}\"", "-s"),
        ("image: llama.cpp:server\ncommand: \"-m a.gguf -l 15+1\"", "-l"),
        ("OPTIONS='-c 512 -n 9'\nllama-cli --temp 1 $OPTIONS", "-n"),
    ] {
        assert_refused(text, key, "; paste the");
    }
}

#[test]
fn a_variable_that_may_hold_more_gets_a_warning() {
    assert_warns("llama-cli -m $MODEL --temp 1 \"$@\"", "$@ is left out");
    assert_warns("llama-cli --temp 1 --jinja \"$@\"", "$@ is left out");
    assert_warns("llama-cli --temp 1 -c $SIZE --jinja ${MORE_ARGS}", "${MORE_ARGS} is left out");
    assert_warns("llama-cli.exe --temp 1 %*", "%* is left out");
    assert_warns("docker run --env-file=a llama.cpp:server --temp 1", "--env-file is left out");
    assert_warns("env_file: a\ncommand: --temp 1", "env_file is left out");
    assert_warns("llama-cli --temp 1 -n $N -r '$A'", "-n is left out");
}
