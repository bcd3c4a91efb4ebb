//! Finds left recursion, in one depth-first search of what can be reached without matching.

use super::error::Cause;
use super::output::Output;
use crate::grammar::node::{Node, RETURN, RawNode};

const UNSEEN: u8 = 0;
/// On the path being searched.
const OPEN: u8 = 1;
/// The rest of the sequence, from this node on, can match the empty text.
const NULLABLE: u8 = 2;
const CONSUMES: u8 = 3;

/// A node's mark and, in place of a stack, the node that the search came from.
type Visit = [u8; 4];

/// Readies the scratch space for the searches.
pub(super) fn prepare(output: &mut Output<'_>) -> Result<(), Cause> {
    let (nodes, scratch) = output.split();
    scratch.get_mut(..size_of::<Visit>() * nodes.len()).ok_or(Cause::StorageFull)?.fill(UNSEEN);
    Ok(())
}

/// Searches from `start`, and fails with a node that reaches itself. Every node must have its turn,
/// because the search also lowers the least count of what can be empty to zero.
pub(super) fn check(output: &mut Output<'_>, start: u16) -> Result<(), u16> {
    let (nodes, scratch) = output.split();
    let visits = scratch.as_chunks_mut().0.get_mut(..nodes.len()).unwrap_or_default();
    search(nodes, visits, start)
}

fn mark_of(visits: &[Visit], node: u16) -> u8 {
    visits.get(usize::from(node)).map_or(NULLABLE, |visit| visit[0])
}

/// Marks everything that `start` reaches, or returns a node that reaches itself.
fn search(nodes: &mut [RawNode], visits: &mut [Visit], start: u16) -> Result<(), u16> {
    let (mut from, mut at) = (RETURN, start);
    if mark_of(visits, start) != UNSEEN {
        return Ok(());
    }
    while let Some(raw) = nodes.get_mut(usize::from(at)) {
        let outcome = settle(raw, visits);
        let Some([mark, _, came_from @ ..]) = visits.get_mut(usize::from(at)) else {
            break;
        };
        if *mark == UNSEEN {
            (*mark, *came_from) = (OPEN, from.to_le_bytes());
        }
        match outcome {
            Ok(settled) => (*mark, at) = (settled, u16::from_le_bytes(*came_from)),
            Err(needed) if mark_of(visits, needed) == OPEN => return Err(needed),
            Err(needed) => (from, at) = (at, needed),
        }
    }
    Ok(())
}

/// A node's final mark, or the node whose mark is needed first.
fn settle(raw: &mut RawNode, visits: &[Visit]) -> Result<u8, u16> {
    let nullable = |node| match mark_of(visits, node) {
        UNSEEN | OPEN => Err(node),
        mark => Ok(mark == NULLABLE),
    };
    let is_nullable = match Node::decode(raw) {
        Node::Fork { body, next } => nullable(body)? | nullable(next)?,
        Node::Call { body, next } => nullable(body)? && nullable(next)?,
        Node::Repeat { min, max, body, next } => {
            // Empty rounds could make up any minimum, so the matcher need not count them.
            let min = if nullable(body)? { 0 } else { min };
            *raw = Node::Repeat { min, max, body, next }.encode();
            min == 0 && nullable(next)?
        }
        _ => false,
    };
    Ok(if is_nullable { NULLABLE } else { CONSUMES })
}
