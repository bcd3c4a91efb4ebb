//! Removes dead ends, so that every text that the grammar lets begin can be finished, and merges
//! what turns out to be alike.

use alloc::vec;
use alloc::vec::Vec;

use super::{Expr, Graph, Operator};
use crate::budget::Budget;
use crate::error::Outcome;

impl Graph {
    /// A graph in which every expression matches some text, and only cycles have forwards.
    pub(super) fn tidy(&self, root: Expr, budget: &Budget) -> Outcome<(Self, Expr)> {
        let order = self.postorder(root);
        let is_live = self.live(&order, budget)?;
        let mut tidy = Self::new();
        let mut copies: Vec<_> =
            is_live.iter().map(|is_live| (!is_live).then_some(Expr::NEVER)).collect();
        for expr in order.into_iter().filter(|it| is_live[it.index()]) {
            let copy = |it: &Expr| *copies[it.index()].get_or_insert_with(|| tidy.forward());
            let operands: Vec<_> = self.operands(expr).iter().map(copy).collect();
            let copy = match &self.nodes[expr.index()].0 {
                Operator::Sequence => tidy.sequence(&operands),
                Operator::Choice => tidy.choice(&operands),
                Operator::Repeat(min, max) => tidy.repeat(operands[0], *min, *max),
                Operator::Bytes(ranges) => {
                    tidy.bytes(&ranges.iter().copied().zip(operands).collect::<Vec<_>>())
                }
                Operator::Forward(_) => operands[0],
                other => tidy.add(other.clone(), operands),
            };
            match copies[expr.index()] {
                Some(forward) => tidy.define(forward, copy),
                None => copies[expr.index()] = Some(copy),
            }
        }
        Ok((tidy, copies[root.index()].unwrap_or(Expr::NEVER)))
    }

    /// The place of the first of the expressions that matches no text.
    pub fn first_dead(&mut self, exprs: &[Expr], budget: &Budget) -> Outcome<Option<usize>> {
        let all = self.choice(exprs);
        let is_live = self.live(&self.postorder(all), budget)?;
        Ok(exprs.iter().position(|it| !is_live[it.index()]))
    }

    /// Which expressions match some text.
    fn live(&self, order: &[Expr], budget: &Budget) -> Outcome<Vec<bool>> {
        let (mut is_live, mut open) = (vec![false; self.nodes.len()], order.to_vec());
        loop {
            let before = open.len();
            budget.spend(before / 4)?;
            open.retain(|&expr| {
                let mut operands = self.operands(expr).iter().map(|it| is_live[it.index()]);
                is_live[expr.index()] = match self.nodes[expr.index()].0 {
                    Operator::Repeat(0, _) | Operator::FreeText { may_end: true, .. } => true,
                    Operator::Choice | Operator::Bytes(_) => operands.any(|it| it),
                    _ => operands.all(|it| it),
                };
                !is_live[expr.index()]
            });
            if open.len() == before {
                return Ok(is_live);
            }
        }
    }
}
