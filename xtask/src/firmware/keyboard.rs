//! Passing the user's keys to a board as they are typed.

use std::{
    io::{self, IsTerminal},
    process::{Command, Stdio},
};

use anyhow::Result;

use crate::process::Run;

/// While this lives, echo, editing and Ctrl-C are left to the board. Ctrl-\ still kills.
pub struct Unbuffered {
    saved: String,
}

impl Unbuffered {
    pub fn if_terminal() -> Result<Option<Self>> {
        if !io::stdin().is_terminal() {
            return Ok(None);
        }
        let saved = stty(&["-g"])?;
        stty(&["-icanon", "-echo", "min", "1", "intr", "undef", "susp", "undef"])?;
        Ok(Some(Self { saved }))
    }
}

impl Drop for Unbuffered {
    fn drop(&mut self) {
        if let Err(error) = stty(&[&self.saved]) {
            eprintln!("{error:#}: run `stty sane`");
        }
    }
}

fn stty(args: &[&str]) -> Result<String> {
    Command::new("stty").args(args).stdin(Stdio::inherit()).read()
}
