//! A state that a board saves must be the committed one, and go on alike there and on the host.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::programs::{Board, Host};
use crate::paths;

pub fn check(board: &Board, host: &Host) -> Result<()> {
    let folder = paths::root().join("tests/data/saved");
    let sample: Value = serde_json::from_slice(&fs::read(folder.join("m0.json"))?)?;
    let flags: Vec<_> = sample["flags"].as_str().context("no flags")?.split(' ').collect();
    let state = hand_over(board, host, &flags, &[])?;
    let frozen = fs::read_to_string(folder.join("m0.hex"))?;
    ensure!(state == frozen.trim(), "the board's state is no longer m0.hex, but\n{state}");
    let grammar = ["--grammar", "grammars/character.gbnf"];
    hand_over(board, host, &["--mirostat", "2"], &grammar).map(drop)
}

/// Saves on the board halfway through the host's story, and lets each of them finish it.
fn hand_over(board: &Board, host: &Host, flags: &[&str], grammar: &[&str]) -> Result<String> {
    let whole = host.generate(&[flags, grammar, &["-n", "40"]].concat())?.stdout;
    let saving = board.agree(host, &[flags, grammar, &["-n", "20", "--save-state"]].concat())?;
    let (start, state) = saving.trim_end().rsplit_once('\n').context("there is no state")?;
    let rest = board.agree(host, &[grammar, &["-n", "20", "--restore-state", state]].concat())?;
    ensure!([start, &rest].concat().as_bytes() == whole, "`{start}` went on as `{rest}`");
    Ok(state.to_owned())
}
