//! Reads rules and writes their nodes, with an explicit stack of open groups.

use super::class::OpenClass;
use super::error::{Cause, Fault};
use super::output::Output;
use super::scanner::{Scanner, is_name_byte};
use crate::grammar::node::{NO_TOKEN, Node, RETURN};
use crate::grammar::{Grammar, utf8};
use crate::vocabulary::Vocabulary;

/// Linked nodes, which more can be appended to.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Chain {
    head: u16,
    tail: u16,
}

impl Chain {
    const EMPTY: Self = Self::of(RETURN);

    const fn of(node: u16) -> Self {
        Self { head: node, tail: node }
    }
}

/// A rule's body or a group, while it is being read.
#[derive(Clone, Copy)]
struct Body {
    /// The alternatives before the last `|`.
    earlier: Option<u16>,
    sequence: Chain,
    opened_at: u32,
}

impl Body {
    const fn new(opened_at: usize) -> Self {
        Self { earlier: None, sequence: Chain::EMPTY, opened_at: opened_at as u32 }
    }
}

struct Parser<'p, 's> {
    scanner: Scanner<'p>,
    output: &'p mut Output<'s>,
    vocabulary: Option<Vocabulary<'p>>,
}

pub(super) fn parse<'p>(
    scanner: Scanner<'p>,
    output: &'p mut Output<'_>,
    vocabulary: Option<Vocabulary<'p>>,
) -> Result<(), Fault> {
    let mut parser = Parser { scanner, output, vocabulary };
    loop {
        parser.scanner.skip_blanks(true);
        if parser.scanner.peek().is_none() {
            return Ok(());
        }
        parser.rule()?;
    }
}

impl Parser<'_, '_> {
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
        self.output.define(number, name_at, body);
        Ok(())
    }

    fn rule_number(&mut self) -> Result<u16, Fault> {
        let name_at = self.scanner.at;
        match self.scanner.name()? {
            [] => Err(Cause::ExpectedRule),
            name => self.output.mention(name, name_at),
        }
        .map_err(|cause| Fault(cause, name_at))
    }

    fn body(&mut self) -> Result<u16, Fault> {
        let mut enclosing = [Body::new(0); Grammar::MAX_NESTING];
        let mut depth = 0;
        let mut body = Body::new(0);
        loop {
            self.scanner.skip_blanks(depth > 0);
            let item = match self.scanner.peek() {
                None if depth > 0 => {
                    return Err(Fault(Cause::UnclosedGroup, body.opened_at as usize));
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
                    *enclosing.get_mut(depth).ok_or(self.scanner.fault(Cause::TooDeep))? = body;
                    (body, depth) = (Body::new(self.scanner.at), depth + 1);
                    self.scanner.at += 1;
                    continue;
                }
                Some(b')') if depth > 0 => {
                    // Calls are kept for rules, so a group is a repetition of exactly one.
                    let group = self.alternatives(body)?;
                    depth -= 1;
                    body = enclosing.get(depth).copied().unwrap_or(body);
                    self.scanner.at += 1;
                    self.repeat(group, 1, 1)?
                }
                Some(first) => self.item(first)?,
            };
            let item = self.repetitions(item, depth > 0)?;
            self.append(&mut body.sequence, item);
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
                Some((_, 0)) => Chain::EMPTY,
                Some((min, max)) => match Node::at(self.output.nodes(), item.head) {
                    // A group's own node can do the repeating.
                    Node::Repeat { min: 1, max: 1, body, next } => {
                        self.output.replace(item.head, Node::Repeat { min, max, body, next });
                        item
                    }
                    _ => self.repeat(item.head, min, max)?,
                },
            };
        }
    }

    fn repeat(&mut self, body: u16, min: u16, max: u16) -> Result<Chain, Fault> {
        self.push(Node::Repeat { min, max, body, next: RETURN }).map(Chain::of)
    }

    fn literal(&mut self) -> Result<Chain, Fault> {
        let unclosed = self.scanner.fault(Cause::UnclosedLiteral);
        self.scanner.at += 1;
        let mut chain = Chain::EMPTY;
        while !self.scanner.take(b'"') {
            let code = self.scanner.character(unclosed)?;
            if char::from_u32(code).is_none() {
                let never = self.class_without_ranges(false)?;
                self.append(&mut chain, never);
                continue;
            }
            for byte in utf8::bytes_backwards(code).rev() {
                let node = self.push(Node::Byte { byte, next: RETURN })?;
                self.append(&mut chain, Chain::of(node));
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
        let class = OpenClass::open(self.output, negated).map_err(here)?;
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
        let node = OpenClass::open(self.output, negated).and_then(|it| it.close(self.output));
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
            let id = self.scanner.number().filter(|_| self.scanner.take(b']'));
            id.filter(|_| self.scanner.take(b'>')).ok_or(malformed)?.min(NO_TOKEN)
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

    fn append(&mut self, chain: &mut Chain, more: Chain) {
        if *chain == Chain::EMPTY {
            *chain = more;
        } else if more != Chain::EMPTY {
            self.output.set_next(chain.tail, more.head);
            chain.tail = more.tail;
        }
    }

    fn push(&mut self, node: Node) -> Result<u16, Fault> {
        self.output.push(node).map_err(|cause| self.scanner.fault(cause))
    }
}
