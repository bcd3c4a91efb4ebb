//! Finds at once the bytes that a state refuses, which outside strings are most.

use super::arena::{DEAD, State};
use super::automaton::Automaton;
use super::mask::set_bits;
use crate::grammar::node::{self, Node, RETURN};

impl Automaton<'_> {
    /// Caches the refusal of every byte that no parse of `state` could start with. If `refused` is
    /// not one of those, it may have been done already.
    // Out of line, so that its frame is not under a closure's: see the `json` budget.
    #[inline(never)]
    pub fn cache_refusals(&mut self, state: State, refused: u8) {
        let mut possible = [0; 8];
        for parse in self.arena.parses(state) {
            self.mark_first_bytes(parse.node, parse.count, &mut possible);
        }
        if possible.get(usize::from(refused / 32)).is_some_and(|it| it >> (refused % 32) & 1 == 1) {
            return;
        }
        // The bytes of a class are all refused or all taken.
        for (first, word) in (0..=u8::MAX).step_by(32).zip(possible) {
            for bit in (0..32).filter(|bit| word >> bit & 1 == 0) {
                self.arena.set_transition(state, self.grammar.class_of(first | bit), DEAD);
            }
        }
    }

    /// The first byte from `from` on that `state` is not known to refuse.
    pub fn next_possible(&self, state: State, from: u8) -> Option<u8> {
        (from..=u8::MAX).find(|&it| self.arena.transition(state, self.grammar.class_of(it)) != DEAD)
    }

    /// Marks all the bytes that a parse takes, and perhaps more.
    fn mark_first_bytes(&self, mut index: u16, count: u16, bytes: &mut [u32; 8]) {
        while index != RETURN {
            index = match self.grammar.node(index) {
                Node::Byte { low, high, otherwise, .. } => {
                    set_bits(bytes, low.into()..=high.into());
                    otherwise
                }
                Node::Text { start, otherwise, .. } => {
                    for &byte in self.grammar.text(start + u32::from(count), 1) {
                        set_bits(bytes, byte.into()..=byte.into());
                    }
                    if count == 0 { otherwise } else { RETURN }
                }
                Node::Class { .. } if count > 0 => return set_bits(bytes, 0x80..=0xBF),
                Node::Class { ranges, .. } => {
                    let ranges = node::ranges_of(self.grammar.nodes, index, ranges);
                    for (low, high) in ranges.iter().map(node::bounds) {
                        set_bits(bytes, low.min(0x80)..=if high < 0x80 { high } else { 0xFF });
                    }
                    RETURN
                }
                Node::OtherKey { .. } => return bytes.fill(!0),
                _ => RETURN,
            };
        }
    }
}
