//! A table while it is being written.
//!
//! ```text
//! | front | nodes →      scratch      ← reserved, or the text of packed literals, backwards |
//! ```

use super::byte_classes;
use super::error::Cause;
use super::scanner::Counts;
use crate::grammar::Grammar;
use crate::grammar::compiled::{BYTE_CLASSES_AT, NODES_AT, TRAILER, VERSION_1, VERSION_2};
use crate::grammar::node::{self, LONGEST_TEXT, NODE_SIZE, Node, RETURN, RawNode};
use crate::table::{self, HEADER};

/// A node has 24 bits for a place in the text.
const MAX_TEXT: usize = 1 << 24;

/// Linked nodes, which more can be appended to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chain {
    pub head: u16,
    pub tail: u16,
}

impl Chain {
    pub const EMPTY: Self = Self::of(RETURN);

    pub const fn of(node: u16) -> Self {
        Self { head: node, tail: node }
    }
}

pub(super) struct Output<'s> {
    storage: &'s mut [u8],
    node_count: usize,
    /// Bytes at the end that nodes may not take. The text starts in them, and may pass them.
    reserved: usize,
    text_length: usize,
    is_packed: bool,
    /// The first of the nodes that can be used again: forks, linked by `next`.
    spare: u16,
}

impl<'s> Output<'s> {
    pub fn new(storage: &'s mut [u8], is_packed: bool) -> Result<Self, Cause> {
        if storage.len() < NODES_AT {
            return Err(Cause::StorageFull);
        }
        Ok(Self { storage, node_count: 0, reserved: 0, text_length: 0, is_packed, spare: RETURN })
    }

    pub fn into_storage(self) -> &'s [u8] {
        self.storage
    }

    fn nodes_end(&self) -> usize {
        NODES_AT + NODE_SIZE * self.node_count
    }

    pub fn nodes(&self) -> &[RawNode] {
        self.storage.get(NODES_AT..self.nodes_end()).unwrap_or_default().as_chunks().0
    }

    #[inline(never)]
    pub fn node(&self, index: u16) -> Node {
        Node::at(self.nodes(), index)
    }

    /// The nodes, and the free bytes after them.
    // With this and `node` out of line, firmware is 500 bytes smaller.
    #[inline(never)]
    pub fn split(&mut self) -> (&mut [RawNode], &mut [u8]) {
        let end = self.storage.len().saturating_sub(self.reserved.max(self.text_length));
        let middle = self.storage.get_mut(NODES_AT..end).unwrap_or_default();
        let (nodes, free) =
            middle.split_at_mut_checked(NODE_SIZE * self.node_count).unwrap_or_default();
        (nodes.as_chunks_mut().0, free)
    }

    /// Keeps `size` more bytes at the end from the nodes.
    pub fn reserve(&mut self, size: usize) -> Result<(), Cause> {
        if self.split().1.len() < size {
            return Err(Cause::StorageFull);
        }
        self.reserved += size;
        Ok(())
    }

    pub fn reserved(&self) -> usize {
        self.reserved
    }

    /// The last `size` bytes of the storage.
    pub fn last(&self, size: usize) -> &[u8] {
        self.storage.get(self.storage.len().wrapping_sub(size)..).unwrap_or_default()
    }

    pub fn last_mut(&mut self, size: usize) -> &mut [u8] {
        self.storage.get_mut(self.storage.len().wrapping_sub(size)..).unwrap_or_default()
    }

    /// The text of the packed literals, last byte first.
    pub fn text(&self) -> &[u8] {
        self.last(self.text_length)
    }

    pub fn text_byte(&self, at: u32) -> Option<u8> {
        self.last(at as usize + 1).first().copied()
    }

    pub fn push(&mut self, node: Node) -> Result<u16, Cause> {
        let index = self.node_count as u16;
        if index == RETURN {
            return Err(Cause::TooLarge);
        }
        *self.split().1.first_chunk_mut().ok_or(Cause::StorageFull)? = node.encode();
        self.node_count += 1;
        Ok(index)
    }

    /// Writes `node` over a spare one, if there is any.
    pub fn place(&mut self, node: Node) -> Result<u16, Cause> {
        let index = self.spare;
        let Node::Fork { next, .. } = self.node(index) else {
            return self.push(node);
        };
        self.spare = next;
        self.replace(index, node);
        Ok(index)
    }

    /// Makes a spare of a node that nothing links to, and that no saved position can name.
    pub fn release(&mut self, index: u16) {
        self.replace(index, Node::Fork { body: RETURN, next: self.spare });
        self.spare = index;
    }

    pub fn replace(&mut self, index: u16, node: Node) {
        if let Some(raw) = self.split().0.get_mut(usize::from(index)) {
            *raw = node.encode();
        }
    }

    pub fn next(&self, index: u16) -> u16 {
        self.nodes().get(usize::from(index)).map_or(RETURN, node::next_of)
    }

    pub fn set_next(&mut self, index: u16, next: u16) {
        if let Some(raw) = self.split().0.get_mut(usize::from(index)) {
            node::set_next(raw, next);
        }
    }

    pub fn truncate(&mut self, node_count: usize) {
        self.node_count = node_count;
    }

    pub fn append(&mut self, chain: &mut Chain, more: Chain) {
        if *chain == Chain::EMPTY {
            *chain = more;
        } else if more != Chain::EMPTY {
            self.set_next(chain.tail, more.head);
            chain.tail = more.tail;
        }
    }

    /// Adds to the table's text, and returns where the bytes start.
    pub fn push_text(&mut self, bytes: &[u8]) -> Result<u32, Cause> {
        let start = self.text_length as u32;
        for &byte in bytes {
            if self.text_length >= MAX_TEXT {
                return Err(Cause::TooLarge);
            }
            if self.text_length >= self.reserved && self.split().1.is_empty() {
                return Err(Cause::StorageFull);
            }
            self.text_length += 1;
            table::write(self.last_mut(self.text_length), 0, [byte]);
        }
        Ok(start)
    }

    /// Adds the nodes and the text of another table, and returns where its root now is.
    pub fn copy(&mut self, grammar: &Grammar<'_>) -> Result<u16, Cause> {
        let (first_node, first_byte) = (self.node_count as u16, self.push_text(grammar.text)?);
        let moved = |link: u16| if link == RETURN { link } else { link.wrapping_add(first_node) };
        let mut are_entries = false;
        for raw in grammar.nodes {
            let mut node = Node::decode(raw);
            match &mut node {
                Node::Range { low, high: 1.. } if are_entries => *low += first_byte,
                Node::OtherKey { start, .. } => *start += first_byte,
                Node::Text { start, otherwise, .. } => {
                    (*start, *otherwise) = (*start + first_byte, moved(*otherwise));
                }
                Node::Byte { otherwise: link, .. }
                | Node::Fork { body: link, .. }
                | Node::Call { body: link, .. }
                | Node::Repeat { body: link, .. } => *link = moved(*link),
                _ => {}
            }
            let index = self.push(node)?;
            if !matches!(node, Node::Range { .. }) {
                self.set_next(index, moved(node::next_of(raw)));
                are_entries = matches!(node, Node::Special { .. });
            }
        }
        Ok(moved(grammar.root))
    }

    /// Adds a byte to `literal`, which must be the one that was last added to, or empty.
    pub fn append_byte(&mut self, literal: &mut Chain, byte: u8) -> Result<(), Cause> {
        let mut node = Node::byte(byte);
        if self.is_packed {
            let start = self.push_text(&[byte])?;
            if let Node::Text { start, length: length @ ..LONGEST_TEXT, otherwise, next } =
                self.node(literal.tail)
            {
                self.replace(
                    literal.tail,
                    Node::Text { start, length: length + 1, otherwise, next },
                );
                return Ok(());
            }
            node = Node::Text { start, length: 1, otherwise: RETURN, next: RETURN };
        }
        let node = self.push(node)?;
        self.append(literal, Chain::of(node));
        Ok(())
    }

    /// Repeats `item`, with a maximum that is not zero.
    pub fn repeat(&mut self, item: Chain, (mut min, mut max): Counts) -> Result<Chain, Cause> {
        const BLOCK: u16 = Grammar::MAX_COUNT;
        let (mut body, mut rest) = (item.head, Chain::EMPTY);
        // Counts have 16 bits, so x{m,n} becomes (x{BLOCK}){0,q} x{m,n - q·BLOCK}. Up to BLOCK more
        // than m are left to the last part, so that no length between m and n is missed.
        while let Some(most) = max.filter(|&most| most > u16::MAX.into()) {
            let blocks = (most - u32::from(min)) / u32::from(BLOCK) - 1;
            let left = Some((most - blocks * u32::from(BLOCK)) as u16);
            let mut last =
                Chain::of(self.push(Node::Repeat { min, max: left, body, next: RETURN })?);
            self.append(&mut last, rest);
            body = self.push(Node::Repeat { min: BLOCK, max: Some(BLOCK), body, next: RETURN })?;
            (rest, min, max) = (last, 0, Some(blocks));
        }
        let max = max.map(|max| max as u16);
        let mut repeated = Chain::of(match self.node(body) {
            // A group's own node can do the repeating.
            Node::Repeat { min: 1, max: Some(1), body: inner, next: RETURN } => {
                self.replace(body, Node::Repeat { min, max, body: inner, next: RETURN });
                body
            }
            _ => self.push(Node::Repeat { min, max, body, next: RETURN })?,
        });
        self.append(&mut repeated, rest);
        Ok(repeated)
    }

    /// Writes the root and the byte classes.
    pub fn write_front(&mut self, root: u16) {
        let (classes, class_count) = byte_classes::partition(self);
        table::write_u32(self.storage, HEADER, u32::from(root) | u32::from(class_count) << 16);
        table::write(self.storage, BYTE_CLASSES_AT, classes);
    }

    /// The checksum that a table of the front and the nodes, as they are now, would have.
    pub fn checksum_as_version_1(&mut self) -> u32 {
        let size = self.nodes_end();
        VERSION_1.seal(self.storage.get_mut(..size).unwrap_or_default());
        table::checksum(self.storage)
    }

    /// Finishes the table and returns its size. `ancestor` is its checksum before it was factored.
    pub fn seal(&mut self, ancestor: Option<u32>) -> Result<usize, Cause> {
        let nodes_end = self.nodes_end();
        if ancestor.is_none() && self.nodes().iter().all(node::is_in_version_1) {
            self.checksum_as_version_1();
            return Ok(nodes_end);
        }
        // Reversing all that follows the nodes brings the text to them, the right way round.
        let mut after = self.storage.get_mut(nodes_end..).unwrap_or_default().iter_mut();
        for _ in 0..self.text_length {
            if let (Some(near), Some(far)) = (after.next(), after.next_back()) {
                core::mem::swap(near, far);
            }
        }
        let trailer_at = nodes_end + self.text_length;
        let table = self.storage.get_mut(..trailer_at + TRAILER).ok_or(Cause::StorageFull)?;
        table::write_u32(table, trailer_at, self.text_length as u32);
        table::write_u32(table, trailer_at + 4, ancestor.unwrap_or(0));
        VERSION_2.seal(table);
        Ok(table.len())
    }
}
