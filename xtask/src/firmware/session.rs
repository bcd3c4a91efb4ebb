//! Running an emulated board, and talking to it over its serial port.

use std::{
    fs::File,
    io::{self, Cursor, ErrorKind, Read, Write},
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    path::PathBuf,
    process::{Child, ChildStderr, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    boards,
    chip::{Chip, M0, M4F},
    line,
};
use crate::setup;

/// The console's sign that its port is listening. Anything sent sooner may be lost.
const PROMPT: &[u8] = b"> ";
const CTRL_D: u8 = 0x04;
/// A board that stays silent this long while it has work is stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// The console, built for one board.
pub struct Image {
    chip: Chip,
    elf: PathBuf,
}

impl Image {
    pub fn build(chip: Chip) -> Result<Self> {
        Ok(Self { chip, elf: boards::build("qemu", "qemu-boards", chip.target)? })
    }

    /// Has the board obey one command, and returns its exit status: 0, or 1 or 2 for a refusal.
    pub fn generate(
        &self,
        words: &[impl AsRef<str>],
        text: &mut impl Write,
        logs: impl AsFd,
    ) -> Result<i32> {
        let line = line::from_words(words)?;
        let mut board = self.start("once", logs.as_fd())?;
        board.await_prompt()?;
        board.relay(Cursor::new(line), text)
    }

    /// Connects `keys` to the board's console until they end or have Ctrl-D.
    pub fn converse(
        &self,
        keys: impl Read + Send + 'static,
        screen: &mut impl Write,
        logs: impl AsFd,
    ) -> Result<i32> {
        let mut board = self.start("console", logs.as_fd())?;
        screen.write_all(&board.await_prompt()?)?;
        screen.flush()?;
        board.serial.set_read_timeout(None)?;
        board.relay(keys.chain(&[b'\n', CTRL_D][..]), screen)
    }

    fn start(&self, mode: &str, logs: BorrowedFd) -> Result<Board> {
        let machine = match self.chip {
            M0 => "microbit",
            M4F => "netduinoplus2",
            _ => "virt",
        };
        let mut decoder = Command::new(setup::defmt_print()?);
        // The logs take QEMU's standard output, so the serial port is a socket on its input.
        let (serial, far_end) = UnixStream::pair()?;
        serial.set_read_timeout(Some(PATIENCE))?;
        let mut qemu = self.chip.emulate(machine, &self.elf)?;
        qemu.args(["-chardev", "socket,id=port,fd=0", "-serial", "chardev:port"])
            .args(["-semihosting-config", &format!("arg={mode}")])
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut qemu = Stopped(qemu.spawn().context("cannot start QEMU")?);
        decoder
            .args(["--log-format", "[{L}] {s}", "-e"])
            .arg(&self.elf)
            .stdout(logs.try_clone_to_owned()?);
        decoder.stdin(qemu.0.stdout.take().context("QEMU has no output")?);
        let decoder = Stopped(decoder.spawn().context("cannot start defmt-print")?);
        let from = qemu.0.stderr.take().context("QEMU has no standard error")?;
        let remarks = Remarks { from, to: logs.try_clone_to_owned()?.into() };
        Ok(Board { serial, qemu, decoder, _remarks: remarks })
    }
}

/// A process that does not outlive its owner.
struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        // It has usually ended already.
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Refusals and QEMU's own errors. They are shown last, so that no log line lands inside one.
struct Remarks {
    from: ChildStderr,
    to: File,
}

impl Drop for Remarks {
    fn drop(&mut self) {
        // There is nowhere left to report a failure.
        _ = io::copy(&mut self.from, &mut self.to);
    }
}

/// The fields are dropped in this order.
struct Board {
    serial: UnixStream,
    qemu: Stopped,
    decoder: Stopped,
    _remarks: Remarks,
}

impl Board {
    /// Returns what the board wrote up to its first prompt.
    fn await_prompt(&mut self) -> Result<Vec<u8>> {
        let (mut written, mut byte) = (Vec::new(), [0]);
        while !written.ends_with(PROMPT) {
            self.serial.read_exact(&mut byte).context("the board did not start")?;
            // The micro:bit sends a zero as it starts.
            written.extend(byte.iter().filter(|&&byte| byte != 0));
        }
        Ok(written)
    }

    fn relay(
        mut self,
        mut input: impl Read + Send + 'static,
        output: &mut impl Write,
    ) -> Result<i32> {
        let mut sender = self.serial.try_clone()?;
        // Never joined: it may be waiting for a key when the board stops.
        thread::spawn(move || io::copy(&mut input, &mut sender));
        let mut buffer = [0; 256];
        loop {
            match self.serial.read(&mut buffer) {
                Ok(0) => break,
                Ok(len) => output.write_all(&buffer[..len]).and_then(|()| output.flush())?,
                // The board stopped with input unread.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => break,
                Err(error) => return Err(error).context("the board stopped answering"),
            }
        }
        let status = self.qemu.0.wait()?;
        ensure!(self.decoder.0.wait()?.success(), "defmt-print could not read the logs");
        match status.code() {
            Some(code @ 0..=2) => Ok(code),
            _ => bail!("the board crashed ({status})"),
        }
    }
}
