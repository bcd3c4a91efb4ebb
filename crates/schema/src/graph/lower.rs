//! Hands a graph to the core's builder. What is used once is written in place, and the rest are rules.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use picosampler::grammar::{Builder, BuilderError, Piece, Rule, Trigger};

use super::{Expr, Graph, Operator};
use crate::error::{ErrorKind, Fault, Outcome};

/// Deeper expressions become rules, which bounds the recursion here.
const MAX_DEPTH: usize = 48;
/// A text this short is repeated rather than called, so that choices can share its start.
const SHORT_TEXT: usize = 12;

impl Graph {
    pub(super) fn lower(&self, root: Expr) -> Outcome<Vec<u8>> {
        let (mut uses, mut size) = (vec![0; self.nodes.len()], 1024);
        uses[root.index()] = 1;
        for expr in self.postorder(root) {
            self.operands(expr).iter().for_each(|it| uses[it.index()] += 1);
            size += 32 * (1 + self.operands(expr).len());
        }
        loop {
            match Lowering::table(self, &uses, root, &mut vec![0; size]) {
                Ok(table) => return Ok(table),
                Err(BuilderError::StorageFull) => size *= 2,
                Err(BuilderError::BadTriggers) => {
                    return Err(Fault::invalid(
                        "a tag that ends free text must have 1 to 512 bytes",
                    ));
                }
                Err(error) => {
                    return Err(Fault::new(ErrorKind::TooLarge, alloc::format!("{error}")));
                }
            }
        }
    }
}

struct Lowering<'g, 's> {
    graph: &'g Graph,
    uses: &'g [u32],
    builder: Builder<'s>,
    rules: Vec<Option<Rule>>,
    undefined: Vec<(Expr, Rule)>,
}

type Built<T> = Result<T, BuilderError>;

impl<'g, 's> Lowering<'g, 's> {
    fn table(
        graph: &'g Graph,
        uses: &'g [u32],
        root: Expr,
        storage: &'s mut [u8],
    ) -> Built<Vec<u8>> {
        let (builder, rules) = (Builder::new(storage)?, vec![None; uses.len()]);
        let mut this = Self { graph, uses, builder, rules, undefined: Vec::new() };
        let root = this.piece(root, 0)?;
        while let Some((expr, rule)) = this.undefined.pop() {
            this.define(expr, rule)?;
        }
        Ok(this.builder.finish(root)?.as_bytes().into())
    }

    fn rule(&mut self, expr: Expr) -> Built<Rule> {
        if let Some(rule) = self.rules[expr.index()] {
            return Ok(rule);
        }
        let rule = self.builder.rule()?;
        self.rules[expr.index()] = Some(rule);
        self.undefined.push((expr, rule));
        Ok(rule)
    }

    fn define(&mut self, expr: Expr, rule: Rule) -> Built<()> {
        if let (Operator::Bytes(ranges), targets) = &self.graph.nodes[expr.index()] {
            let edge =
                |(&[low, high], &target): (&[u8; 2], _)| Ok((low..=high, self.rule(target)?));
            let edges = ranges.iter().zip(targets).map(edge).collect::<Built<Vec<_>>>()?;
            return self.builder.define_state(rule, &edges, false);
        }
        let body = self.body(expr, 0)?;
        self.builder.define(rule, body)
    }

    fn is_written_in_place(&self, expr: Expr, depth: usize) -> bool {
        match &self.graph.nodes[expr.index()].0 {
            Operator::Text(text) if text.len() <= SHORT_TEXT => true,
            Operator::Bytes(_) => false,
            _ => expr == Expr::EMPTY || self.uses[expr.index()] == 1 && depth < MAX_DEPTH,
        }
    }

    fn piece(&mut self, expr: Expr, depth: usize) -> Built<Piece> {
        if self.is_written_in_place(expr, depth) {
            return self.body(expr, depth + 1);
        }
        let rule = self.rule(expr)?;
        self.builder.call(rule)
    }

    /// The pieces of the operands. A choice within a choice is spread out, to share its starts.
    fn pieces(&mut self, expr: Expr, depth: usize, pieces: &mut Vec<Piece>) -> Built<()> {
        let graph = self.graph;
        let is_choice = |it: Expr| graph.nodes[it.index()].0 == Operator::Choice;
        for &operand in graph.operands(expr) {
            if is_choice(expr) && is_choice(operand) && self.is_written_in_place(operand, depth) {
                self.pieces(operand, depth + 1, pieces)?;
            } else {
                pieces.push(self.piece(operand, depth)?);
            }
        }
        Ok(())
    }

    fn body(&mut self, expr: Expr, depth: usize) -> Built<Piece> {
        match &self.graph.nodes[expr.index()] {
            (Operator::FreeText { trigger, may_end }, next) => {
                let exit = (Trigger::text(trigger), self.rule(next[0])?);
                return self.builder.free_text(&[exit], *may_end);
            }
            (Operator::OtherKey(keys), any_key) => {
                let (keys, state): (Vec<_>, _) =
                    (keys.iter().map(String::as_str).collect(), self.rule(any_key[0])?);
                return self.builder.other_key(&keys, state);
            }
            _ => {}
        }
        let mut pieces = Vec::new();
        self.pieces(expr, depth, &mut pieces)?;
        match &self.graph.nodes[expr.index()].0 {
            Operator::Text(text) => self.builder.text(text),
            Operator::Class(chars) => {
                let range = |(first, last)| Some(char::from_u32(first)?..=char::from_u32(last)?);
                self.builder.class(chars.ranges().filter_map(range))
            }
            Operator::Tag(tag) => self.builder.tag(tag),
            Operator::Choice => self.builder.choice(pieces),
            Operator::Repeat(min, max) => {
                let body = self.builder.sequence(pieces)?;
                self.builder.repeat(body, *min, *max)
            }
            _ => self.builder.sequence(pieces),
        }
    }
}
