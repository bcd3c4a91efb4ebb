//! Joins alternatives in a trie, so that the matcher follows one parse and not one for each.
//!
//! Only links change, and each only to lead to more of what may follow the same text. So every node
//! that a saved position names keeps its meaning.

use super::error::Cause;
use super::output::Output;
use crate::grammar::node::{self, Node, RETURN};

/// How many of the alternatives at one point are compared with a new one. All those that start
/// with a literal count as one.
const MOST_COMPARED: usize = 64;

/// A field that links to a node.
#[derive(Clone, Copy)]
enum Link {
    Root,
    Next(u16),
    /// The `body` of a fork, or the `otherwise` of a literal.
    Side(u16),
}

/// The alternatives so far. Each must be a sequence that nothing else links into.
pub(super) struct Choice {
    pub root: u16,
}

impl Choice {
    pub fn add(&mut self, output: &mut Output<'_>, mut new: u16) -> Result<(), Cause> {
        let mut point = Link::Root;
        // Each turn passes a node of `new`, or a byte of one.
        for _ in 0..1 << 24 {
            let Some(link) = self.find_alike(output, point, new) else {
                let fork = output.place(Node::Fork { body: new, next: self.get(output, point) })?;
                self.set(output, point, fork);
                return Ok(());
            };
            let (shared, rest) = if output.node(new).is_literal() {
                let Some(old) = self.file_literal(output, link, new) else { return Ok(()) };
                (old, take_common_start(output, old, new)?)
            } else if new == RETURN {
                return Ok(());
            } else {
                (self.get(output, link), output.next(new))
            };
            (point, new) = (Link::Next(shared), rest);
        }
        Err(Cause::TooLarge)
    }

    /// The link to the alternative at `point` that `new` can share its first node with.
    fn find_alike(&self, output: &Output<'_>, mut point: Link, new: u16) -> Option<Link> {
        for _ in 0..MOST_COMPARED {
            let index = self.get(output, point);
            let Node::Fork { body, .. } = output.node(index) else {
                return are_alike(output, index, new).then_some(point);
            };
            if are_alike(output, body, new) {
                return Some(Link::Side(index));
            }
            point = Link::Next(index);
        }
        None
    }

    /// The literal in the chain at `link` that starts as `new` does. Without one, `new` is put in.
    fn file_literal(&mut self, output: &mut Output<'_>, mut link: Link, new: u16) -> Option<u16> {
        let wanted = byte_of(output, new, 0);
        for _ in 0..=u8::MAX {
            let old = self.get(output, link);
            match byte_of(output, old, 0) {
                first if first == wanted => return Some(old),
                first @ Some(_) if first < wanted => link = Link::Side(old),
                _ => break,
            }
        }
        self.set(output, Link::Side(new), self.get(output, link));
        self.set(output, link, new);
        None
    }

    fn get(&self, output: &Output<'_>, link: Link) -> u16 {
        match link {
            Link::Root => self.root,
            Link::Next(index) => output.next(index),
            Link::Side(index) => side_of(&mut output.node(index)).map_or(RETURN, |side| *side),
        }
    }

    fn set(&mut self, output: &mut Output<'_>, link: Link, target: u16) {
        match link {
            Link::Root => self.root = target,
            Link::Next(index) => output.set_next(index, target),
            Link::Side(index) => {
                let mut node = output.node(index);
                if let Some(side) = side_of(&mut node) {
                    *side = target;
                }
                output.replace(index, node);
            }
        }
    }
}

fn side_of(node: &mut Node) -> Option<&mut u16> {
    match node {
        Node::Fork { body, .. } => Some(body),
        Node::Byte { otherwise, .. } | Node::Text { otherwise, .. } => Some(otherwise),
        _ => None,
    }
}

/// Whether `new` can join the chain of literals at `old`, or is the same item as `old`.
fn are_alike(output: &Output<'_>, old: u16, new: u16) -> bool {
    match (output.node(old), output.node(new)) {
        (old, Node::Byte { otherwise, .. } | Node::Text { otherwise, .. }) => {
            old.is_literal() && otherwise == RETURN
        }
        (Node::Call { body, .. }, Node::Call { body: other, .. }) => body == other,
        (Node::Class { ranges, .. }, Node::Class { ranges: others, .. }) => {
            let of = |class, ranges| node::ranges_of(output.nodes(), class, ranges);
            of(old, ranges) == of(new, others)
        }
        _ => old == RETURN && new == RETURN,
    }
}

fn byte_of(output: &Output<'_>, literal: u16, offset: u8) -> Option<u8> {
    match output.node(literal) {
        Node::Byte { low, .. } if offset == 0 => Some(low),
        Node::Text { start, length, .. } if offset < length => {
            output.text_byte(start + u32::from(offset))
        }
        _ => None,
    }
}

/// Ends the literal `old` where it parts from `new`, and returns what is left of `new` after that.
fn take_common_start(output: &mut Output<'_>, old: u16, new: u16) -> Result<u16, Cause> {
    let agree =
        |&at: &u8| byte_of(output, old, at).is_some_and(|it| Some(it) == byte_of(output, new, at));
    let common = (0..u8::MAX).take_while(agree).count() as u8;
    let rest_of = |node| match node {
        Node::Text { start, length, next, .. } if length > common => {
            let (start, length) = (start + u32::from(common), length - common);
            Some(Node::Text { start, length, otherwise: RETURN, next })
        }
        _ => None,
    };
    let mut left = output.next(new);
    if let Some(rest) = rest_of(output.node(new)) {
        output.replace(new, rest);
        left = new;
    } else if let Node::Text { .. } = output.node(new) {
        // A packed table has no ancestor whose positions could name this node.
        output.release(new);
    }
    let whole = output.node(old);
    if let (Some(rest), Node::Text { start, otherwise, .. }) = (rest_of(whole), whole) {
        let next = output.place(rest)?;
        output.replace(old, Node::Text { start, length: common, otherwise, next });
    }
    Ok(left)
}
