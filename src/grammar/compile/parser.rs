//! Reads rules and writes their nodes, with an explicit stack of open groups.

use super::class::{Members, OpenClass};
use super::error::{Cause, Fault};
use super::output::{Chain, Output};
use super::rules::Rules;
use super::scanner::{Scanner, is_name_byte};
use crate::grammar::node::{NO_TOKEN, Node, RETURN};
use crate::grammar::utf8;
use crate::vocabulary::Vocabulary;

/// A [`Body`] that waits for the group inside it to close.
pub(super) type Enclosing = [u8; 10];

/// A rule's body or a group, while it is being read.
#[derive(Clone, Copy)]
struct Body {
    /// The alternatives before the last `|`.
    earlier: Option<u16>,
    sequence: Chain,
    opened_at: usize,
}

impl Body {
    const fn new(opened_at: usize) -> Self {
        Self { earlier: None, sequence: Chain::EMPTY, opened_at }
    }

    fn pack(self) -> Enclosing {
        let [e0, e1] = self.earlier.unwrap_or(0).to_le_bytes();
        let [h0, h1] = self.sequence.head.to_le_bytes();
        let [t0, t1] = self.sequence.tail.to_le_bytes();
        let [o0, o1, o2, _] = (self.opened_at as u32).to_le_bytes();
        [self.earlier.is_some().into(), e0, e1, h0, h1, t0, t1, o0, o1, o2]
    }

    fn unpack(&[has_earlier, e0, e1, h0, h1, t0, t1, o0, o1, o2]: &Enclosing) -> Self {
        let (head, tail) = (u16::from_le_bytes([h0, h1]), u16::from_le_bytes([t0, t1]));
        Self {
            earlier: (has_earlier != 0).then_some(u16::from_le_bytes([e0, e1])),
            sequence: Chain { head, tail },
            opened_at: u32::from_le_bytes([o0, o1, o2, 0]) as usize,
        }
    }
}

pub(super) struct Parser<'p, 't, 's> {
    pub scanner: Scanner<'t>,
    pub output: &'p mut Output<'s>,
    pub rules: &'p mut Rules<'t>,
    /// With more open groups than this holds, the fault is [`Cause::TooDeep`].
    pub enclosing: &'p mut [Enclosing],
    pub vocabulary: Option<Vocabulary<'t>>,
}

impl Parser<'_, '_, '_> {
    pub fn parse(mut self) -> Result<(), Fault> {
        loop {
            self.scanner.skip_blanks(true);
            if self.scanner.peek().is_none() {
                return Ok(());
            }
            self.rule()?;
        }
    }

    fn rule(&mut self) -> Result<(), Fault> {
        let name_at = self.scanner.at;
        let number = self.rule_number()?;
        self.scanner.skip_blanks(false);
        if !self.scanner.looks_at(b"::=") {
            return Err(self.scanner.fault(Cause::ExpectedDefinition));
        }
        self.scanner.at += 3;
        self.scanner.skip_blanks(true);
        let body = self.body()?;
        self.rules.define(self.output, number, name_at, body);
        Ok(())
    }

    fn rule_number(&mut self) -> Result<u16, Fault> {
        let name_at = self.scanner.at;
        match self.scanner.name()? {
            [] => Err(Cause::ExpectedRule),
            name => self.rules.mention(self.output, name, name_at),
        }
        .map_err(|cause| Fault(cause, name_at))
    }

    fn body(&mut self) -> Result<u16, Fault> {
        let mut depth = 0;
        let mut body = Body::new(0);
        loop {
            self.scanner.skip_blanks(depth > 0);
            let item = match self.scanner.peek() {
                None if depth > 0 => {
                    return Err(Fault(Cause::UnclosedGroup, body.opened_at));
                }
                None | Some(b'\r' | b'\n') => return self.alternatives(body),
                Some(b'|') => {
                    body.earlier = Some(self.alternatives(body)?);
                    body.sequence = Chain::EMPTY;
                    self.scanner.at += 1;
                    self.scanner.skip_blanks(true);
                    continue;
                }
                Some(b'(') => {
                    let too_deep = self.scanner.fault(Cause::TooDeep);
                    *self.enclosing.get_mut(depth).ok_or(too_deep)? = body.pack();
                    (body, depth) = (Body::new(self.scanner.at), depth + 1);
                    self.scanner.at += 1;
                    continue;
                }
                Some(b')') if depth > 0 => {
                    let group = self.alternatives(body)?;
                    depth -= 1;
                    body = self.enclosing.get(depth).map_or(body, Body::unpack);
                    self.scanner.at += 1;
                    Chain::of(self.push(Node::group(group))?)
                }
                Some(first) => self.item(first)?,
            };
            let item = self.repetitions(item, depth > 0)?;
            self.output.append(&mut body.sequence, item);
        }
    }

    /// The node that offers all the alternatives of `body` so far.
    fn alternatives(&mut self, body: Body) -> Result<u16, Fault> {
        match body.earlier {
            Some(next) => self.push(Node::Fork { body: body.sequence.head, next }),
            None => Ok(body.sequence.head),
        }
    }

    fn item(&mut self, first: u8) -> Result<Chain, Fault> {
        match first {
            b'"' => self.literal(),
            b'[' => self.class(),
            b'<' | b'!' => self.token().map(Chain::of),
            b'.' => {
                self.scanner.at += 1;
                self.class_without_ranges(true)
            }
            // `repetitions` refuses these.
            b'*' | b'+' | b'?' | b'{' => Ok(Chain::EMPTY),
            _ if is_name_byte(first) => {
                let body = self.rule_number()?;
                self.push(Node::Call { body, next: RETURN }).map(Chain::of)
            }
            _ if self.scanner.looks_at(b"::=") => Err(self.scanner.fault(Cause::RuleRunsOn)),
            _ => Err(self.scanner.fault(Cause::UnexpectedCharacter)),
        }
    }

    fn repetitions(&mut self, mut item: Chain, nested: bool) -> Result<Chain, Fault> {
        loop {
            self.scanner.skip_blanks(nested);
            let nothing = self.scanner.fault(Cause::NothingToRepeat);
            item = match self.scanner.repetition(nested)? {
                None => return Ok(item),
                Some(_) if item == Chain::EMPTY => return Err(nothing),
                Some((_, Some(0))) => Chain::EMPTY,
                Some(counts) => {
                    self.output.repeat(item, counts).map_err(|cause| self.scanner.fault(cause))?
                }
            };
        }
    }

    fn literal(&mut self) -> Result<Chain, Fault> {
        let unclosed = self.scanner.fault(Cause::UnclosedLiteral);
        self.scanner.at += 1;
        let mut chain = Chain::EMPTY;
        while !self.scanner.take(b'"') {
            let code = self.scanner.character(unclosed)?;
            if char::from_u32(code).is_none() {
                let never = self.class_without_ranges(false)?;
                self.output.append(&mut chain, never);
                continue;
            }
            for byte in utf8::bytes_backwards(code).rev() {
                self.output.append_byte(&mut chain, byte).map_err(|it| self.scanner.fault(it))?;
            }
        }
        Ok(chain)
    }

    fn class(&mut self) -> Result<Chain, Fault> {
        let start = self.scanner.at;
        let (unclosed, here) = (Fault(Cause::UnclosedClass, start), |cause| Fault(cause, start));
        self.scanner.at += 1;
        let negated = self.scanner.take(b'^');
        if self.scanner.take(b']') {
            return Ok(Chain::EMPTY);
        }
        let class = OpenClass::open(self.output, Members::Characters, negated).map_err(here)?;
        while !self.scanner.take(b']') {
            let low = self.scanner.character(unclosed)?;
            let is_range = !self.scanner.looks_at(b"-]") && self.scanner.take(b'-');
            let high = if is_range { self.scanner.character(unclosed)? } else { low };
            class.add(self.output, low, high).map_err(here)?;
        }
        class.close(self.output).map(Chain::of).map_err(here)
    }

    /// Every character if `negated`, and otherwise none.
    fn class_without_ranges(&mut self, negated: bool) -> Result<Chain, Fault> {
        let node = OpenClass::open(self.output, Members::Characters, negated)
            .and_then(|it| it.close(self.output));
        node.map(Chain::of).map_err(|cause| self.scanner.fault(cause))
    }

    fn token(&mut self) -> Result<u16, Fault> {
        let malformed = self.scanner.fault(Cause::BadToken);
        let negated = self.scanner.take(b'!');
        let start = self.scanner.at;
        if !self.scanner.take(b'<') {
            return Err(malformed);
        }
        let id = if self.scanner.take(b'[') {
            let first = self.scanner.number().ok_or(malformed)?;
            if !self.scanner.looks_at(b"]>") {
                return self.token_set(first, negated).map_err(|cause| Fault(cause, malformed.1));
            }
            self.scanner.at += 2;
            first.min(NO_TOKEN)
        } else {
            self.scanner.take_while(|byte| byte != b'>');
            if !self.scanner.take(b'>') {
                return Err(malformed);
            }
            let text = self.scanner.text.get(start..self.scanner.at).unwrap_or_default();
            let vocabulary = self.vocabulary.ok_or(Fault(Cause::NoVocabulary, start))?;
            vocabulary.find(text).ok_or(Fault(Cause::UnknownToken, start))?
        };
        self.push(Node::Token { id, negated, next: RETURN })
    }

    /// The rest of a set whose first id, `low`, has been read.
    fn token_set(&mut self, mut low: u32, negated: bool) -> Result<u16, Cause> {
        let set = OpenClass::open(self.output, Members::Tokens, negated)?;
        loop {
            let high = if self.scanner.take(b'-') { self.scanner.number() } else { Some(low) };
            set.add(self.output, low, high.filter(|&high| low <= high).ok_or(Cause::BadToken)?)?;
            if !self.scanner.take(b',') {
                break;
            }
            low = self.scanner.number().ok_or(Cause::BadToken)?;
        }
        if !(self.scanner.take(b']') && self.scanner.take(b'>')) {
            return Err(Cause::BadToken);
        }
        set.close(self.output)
    }

    fn push(&mut self, node: Node) -> Result<u16, Fault> {
        self.output.push(node).map_err(|cause| self.scanner.fault(cause))
    }
}
