//! Runs the examples as programs.

use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;

/// `cargo test --test cli` does not build the examples, so this does.
static EXECUTABLES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--profile=test", "--message-format=json"])
        .args(["--example=sample", "--example=generate"])
        .args(["--example=compile_grammar", "--example=vocabulary"])
        .output()
        .unwrap();
    let messages = succeeded(output);
    let messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    messages.filter(|message| message["executable"].is_string()).collect()
});

/// The example that `line` begins with, given the rest of the line's words.
pub fn command(line: &str) -> Command {
    let mut line = line.as_bytes().to_vec();
    let mut words = picosampler::config::split(&mut line).unwrap();
    let name = words.next().unwrap();
    let built = EXECUTABLES.iter().find(|message| message["target"]["name"] == name).unwrap();
    let mut command = Command::new(built["executable"].as_str().unwrap());
    command.args(words);
    command
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn stdout(line: &str) -> String {
    succeeded(command(line).output().unwrap())
}

#[track_caller]
pub fn assert_refused(line: &str, status: i32, cause: &str) {
    let output = command(line).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains(cause), "{line}: {message}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{line}");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    for line in ["generate -n -1 --ignore-eos", "generate -h", "sample", "sample --print-chain"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn help_lists_a_commands_own_flags_and_the_sampling_flags() {
    for (line, own) in [("generate --help", "--prompt"), ("sample -h", "--print-chain")] {
        let help = stdout(line);
        assert!(help.contains(own) && help.contains("--dry-multiplier"), "{help}");
    }
}
