//! Finds the bytes that a grammar never tells apart.

use super::output::Output;
use crate::grammar::node::{self, Node};
use crate::grammar::utf8::{self, LAST_CODE};

/// The class of each byte, and the number of classes.
pub(super) fn partition(output: &Output<'_>) -> ([u8; 256], u16) {
    let nodes = output.nodes();
    let mut partition = Partition { classes: [0; 256], count: 1 };
    partition.split(&|byte| byte >= 0x80);
    // Each distinct split is made once, however many literals and ranges ask for it.
    let (mut alone, mut cut_before) = (ByteSet::default(), ByteSet::default());
    for (index, raw) in nodes.iter().enumerate() {
        match Node::decode(raw) {
            Node::Byte { low, high, .. } if low == high => alone.insert(low),
            Node::Byte { low, high, .. } => {
                cut_before.insert(low);
                cut_before.insert(high.wrapping_add(1));
            }
            Node::Class { ranges, .. } => {
                let ranges = node::ranges_of(nodes, index as u16, ranges);
                partition.split(&|byte| byte < 0x80 && utf8::advance(ranges, 0, byte).is_some());
                for (low, high) in ranges.iter().map(node::bounds).filter(|range| range.1 >= 0x80) {
                    cut_around(low.max(0x80), high, &mut cut_before);
                }
            }
            _ => {}
        }
    }
    output.text().iter().for_each(|&byte| alone.insert(byte));
    for edge in 0..=u8::MAX {
        if alone.contains(edge) {
            partition.split(&|byte| byte == edge);
        }
        if cut_before.contains(edge) {
            partition.split(&|byte| byte >= edge);
        }
    }
    (partition.classes, partition.count)
}

/// Makes the cuts that tell the characters from `low` to `high`, all past ASCII, from the others.
fn cut_around(low: u32, high: u32, cut_before: &mut ByteSet) {
    for boundary in [low, high + 1, 0x80, 0x800, 0x10000, LAST_CODE + 1] {
        // Trailing zeros mean that the boundary falls between two values of an earlier byte. The
        // bytes before that one lead to both sides of it.
        let mut bytes = utf8::bytes_backwards(boundary).skip_while(|&it| it == 0x80);
        cut_before.insert(bytes.next().unwrap_or(0));
        for byte in bytes {
            cut_before.insert(byte);
            cut_before.insert(byte + 1);
        }
    }
    cut_before.insert(0xC0);
}

#[derive(Default)]
struct ByteSet([u32; 8]);

impl ByteSet {
    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 32)] |= 1 << (byte % 32);
    }

    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 32)] >> (byte % 32) & 1 == 1
    }
}

struct Partition {
    classes: [u8; 256],
    count: u16,
}

impl Partition {
    /// Divides each class that has bytes both `inside` and outside.
    #[expect(clippy::indexing_slicing, reason = "the array has a place for every byte")]
    fn split(&mut self, inside: &dyn Fn(u8) -> bool) {
        let mut has_outside = ByteSet::default();
        for (byte, &class) in self.classes.iter().enumerate() {
            if !inside(byte as u8) {
                has_outside.insert(class);
            }
        }
        let mut offshoots = [0; 256];
        for (byte, class) in self.classes.iter_mut().enumerate() {
            if has_outside.contains(*class) && inside(byte as u8) {
                let offshoot = &mut offshoots[usize::from(*class)];
                if *offshoot == 0 {
                    *offshoot = self.count as u8;
                    self.count += 1;
                }
                *class = *offshoot;
            }
        }
    }
}
