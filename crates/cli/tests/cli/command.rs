//! Runs the command as a program.

use std::process::{Command, Output};

/// The top of the checkout, where the command runs.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// `picosampler`, given the words of `line`.
pub fn command(line: &str) -> Command {
    let mut line = line.as_bytes().to_vec();
    let mut command = Command::new(env!("CARGO_BIN_EXE_picosampler"));
    command.current_dir(ROOT).args(picosampler::config::split(&mut line).unwrap());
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

#[test]
fn each_command_is_listed_and_has_help() {
    for name in ["generate", "sample", "vocabulary", "compile"] {
        assert!(stdout("--help").contains(&format!("\n  {name} ")));
        let help = stdout(&format!("{name} --help"));
        assert!(help.contains(&format!("sage: picosampler {name} [")), "{help}");
        assert_eq!(stdout(&format!("help {name}")), help);
    }
    assert_eq!(stdout("--version"), format!("picosampler {}\n", env!("CARGO_PKG_VERSION")));
    assert_refused("", 2, "name a command");
    assert_refused("generat", 2, "not \"generat\"");
    assert_refused("--temp 1 generate", 2, "expected a command");
}
