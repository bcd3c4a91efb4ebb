//! The console on a scripted port.

use std::collections::VecDeque;

use console::{Console, Refusal};
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};

/// In a script, this stands for an overrun.
const OVERRUN: u8 = 0xfe;
const LINE: usize = 48;

#[derive(Default)]
struct Script {
    input: VecDeque<u8>,
    output: Vec<u8>,
    /// Input is not ready early until this much has been written.
    ready_after: usize,
}

impl ErrorType for Script {
    type Error = ErrorKind;
}

impl Read for Script {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        match self.input.pop_front() {
            None => return Ok(0),
            Some(OVERRUN) => return Err(ErrorKind::Other),
            Some(byte) => buffer[0] = byte,
        }
        Ok(1)
    }
}

impl ReadReady for Script {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(!self.input.is_empty() && self.output.len() >= self.ready_after)
    }
}

impl Write for Script {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.output.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// What follows the echo of each line, when the board's random source gives 7, 8, 9...
fn answers_when(input: &[u8], ready_after: usize) -> Vec<String> {
    let mut port = Script { input: input.to_vec().into(), output: Vec::new(), ready_after };
    let mut seeds = 7..;
    Console::<LINE>::new().serve(&mut port, || seeds.next().unwrap()).unwrap();
    let output = String::from_utf8_lossy(&port.output).into_owned();
    assert_eq!(output.matches('\n').count(), output.matches("\r\n").count());
    let mut turns: Vec<_> = output.split("\r\n> ").skip(1).collect();
    turns.pop();
    let answer = |turn: &str| turn.split_once("\r\n").unwrap_or_default().1.replace('\r', "");
    turns.into_iter().map(answer).collect()
}

fn answers(input: &[u8]) -> Vec<String> {
    answers_when(input, 0)
}

fn told(words: &[&str]) -> String {
    let mut text = Vec::new();
    let story = story::Story::parse(words.iter().copied()).unwrap();
    story.tell(&mut [], |bytes| std::io::Write::write_all(&mut text, bytes)).unwrap();
    String::from_utf8(text).unwrap()
}

fn expected() -> String {
    told(&["-n", "6", "-s", "1"])
}

#[test]
fn every_line_ending_ends_one_line() {
    assert_eq!(
        answers(b"-n 6 -s 1\r-n 6 -s 1\n-n 6 -s 1\r\n-n 6 -s 1\n"),
        [(); 4].map(|()| expected())
    );
}

#[test]
fn editing_keys_work() {
    for line in [
        &b"\x7f\x08-n 6 -s 12\x08\n"[..],
        "-n 6 -s 1é🙂\x7f\x7f\n".as_bytes(),
        b"-n 6 -s 1\x80\x7f\n",
        b"-n 6\x1b[A\x1b[1;5D\x1bOP -s\x04 1\n",
    ] {
        assert_eq!(answers(line), [expected()], "{}", line.escape_ascii());
    }
    assert_eq!(answers(b"--bad\x03  \n-n 6 -s 1\n"), ["", "", &expected()]);
}

#[test]
fn a_bad_line_gets_a_message_and_the_console_goes_on() {
    for (line, message) in [
        (&b"--bad"[..], "--bad"),
        (b"-p 'open", "inside quotes"),
        (b"-p \xff", "not UTF-8"),
        (b"--grammar json.gbnf", "--grammar-text"),
        (br#"--grammar-text 'root ::= "a"'"#, "does not fit"),
        (b"-n 6\xfe0", "lost part"),
        (format!("{:LINE$}x\x7f", "-n 1").as_bytes(), "longer than 48 bytes"),
    ] {
        let answers = answers(&[line, b"\n-n 6 -s 1\n"].concat());
        assert!(answers[0].starts_with("error: ") && answers[0].contains(message), "{answers:?}");
        assert_eq!(answers[1..], [expected()]);
    }
}

#[test]
fn a_line_may_fill_the_buffer() {
    assert_eq!(answers(format!("{:>LINE$}\n", "-n 6 -s 1").as_bytes()), [expected()]);
}

#[test]
fn each_story_without_a_seed_gets_a_fresh_one() {
    let seeded = ["7", "8"].map(|seed| told(&["-n", "6", "-s", seed]));
    assert_ne!(seeded[0], seeded[1]);
    assert_eq!(answers(b"-n 6\n-n 6\n"), seeded);
}

#[test]
fn ctrl_c_stops_an_endless_story() {
    let answers = answers_when(b"-n -1 --ignore-eos\r\nxy\x03-n 6 -s 1\n", 250);
    assert!((50..150).contains(&answers[0].len()), "{answers:?}");
    assert_eq!(answers[1..], [expected()]);
}

#[test]
fn ctrl_d_ends_the_session() {
    assert_eq!(answers(b"-n 6 -s 1\n\x04-n 6 -s 1\n"), [expected()]);
}

#[test]
fn a_program_gets_the_bare_text_or_a_refusal() {
    let mut console = Console::<LINE>::new();
    let mut port = Script { input: b"-p $'end.\\n'\n--bad\n".to_vec().into(), ..Script::default() };
    port.ready_after = usize::MAX;
    console.serve_once(&mut port).unwrap().unwrap();
    assert!(matches!(console.serve_once(&mut port), Ok(Err(Refusal::Words(_)))));
    let text = told(&["-p", "end.\n"]);
    assert!(text.contains('\n'));
    assert_eq!(String::from_utf8(port.output).unwrap(), format!("> {text}> "));
}
