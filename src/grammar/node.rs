//! The nodes that a compiled grammar is made of.
//!
//! A sequence is a chain of `next` links that stops at [`RETURN`]. A rule, a group and the operand
//! of a repetition are each a `body`, entered like a subroutine.

/// The link that ends a sequence.
pub(super) const RETURN: u16 = u16::MAX;
/// The `max` of a repetition that has none.
pub(super) const UNBOUNDED: u16 = 0xFFF;
/// The id in a token item that no token has.
pub(super) const NO_TOKEN: u32 = 1 << 24;
pub(super) const NODE_SIZE: usize = 8;

pub(super) type RawNode = [u8; NODE_SIZE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Node {
    /// One byte of a literal.
    Byte { byte: u8, next: u16 },
    /// One character from the `ranges` nodes that follow, which ascend and do not touch.
    Class { ranges: u16, next: u16 },
    /// Code points of a class, inclusive.
    Range { low: u32, high: u32 },
    /// The token `id` or, if `negated`, any other.
    Token { id: u32, negated: bool, next: u16 },
    /// Either `body` or `next`.
    Fork { body: u16, next: u16 },
    /// `body`, then `next`.
    Call { body: u16, next: u16 },
    /// `body` from `min` to `max` times, then `next`.
    Repeat { min: u16, max: u16, body: u16, next: u16 },
    /// Bytes that are no node.
    Invalid,
}

impl Node {
    #[inline]
    pub fn decode(raw: &RawNode) -> Self {
        let [kind, v0, v1, v2, b0, b1, n0, n1] = *raw;
        let value = u32::from_le_bytes([v0, v1, v2, 0]);
        let (body, next) = (u16::from_le_bytes([b0, b1]), u16::from_le_bytes([n0, n1]));
        match kind {
            1 => Self::Byte { byte: v0, next },
            2 => Self::Class { ranges: value as u16, next },
            3 => Self::Range { low: value, high: u32::from_le_bytes([b0, b1, n0, n1]) },
            4 | 5 => Self::Token { id: value | u32::from(b0) << 24, negated: kind == 5, next },
            6 => Self::Fork { body, next },
            7 => Self::Call { body, next },
            8 => Self::Repeat { min: value as u16 & 0xFFF, max: (value >> 12) as u16, body, next },
            _ => Self::Invalid,
        }
    }

    pub fn encode(self) -> RawNode {
        let (kind, value, body, next) = match self {
            Self::Byte { byte, next } => (1, byte.into(), 0, next),
            Self::Class { ranges, next } => (2, ranges.into(), 0, next),
            Self::Range { low, high } => (3, low, high as u16, (high >> 16) as u16),
            Self::Token { id, negated, next } => {
                (4 + u8::from(negated), id, (id >> 24) as u16, next)
            }
            Self::Fork { body, next } => (6, 0, body, next),
            Self::Call { body, next } => (7, 0, body, next),
            Self::Repeat { min, max, body, next } => {
                (8, u32::from(min) | u32::from(max) << 12, body, next)
            }
            Self::Invalid => (0, 0, 0, 0),
        };
        let [v0, v1, v2, _] = value.to_le_bytes();
        let ([b0, b1], [n0, n1]) = (body.to_le_bytes(), next.to_le_bytes());
        [kind, v0, v1, v2, b0, b1, n0, n1]
    }

    /// Whether a parse rests here until there is more input, rather than leading on to others.
    pub fn waits(self) -> bool {
        !matches!(self, Self::Fork { .. } | Self::Call { .. } | Self::Repeat { .. })
    }

    /// The node with this index.
    #[inline]
    pub fn at(nodes: &[RawNode], index: u16) -> Self {
        nodes.get(usize::from(index)).map_or(Self::Invalid, Self::decode)
    }
}

/// Sets the `next` of any node that has one.
pub(super) fn set_next(raw: &mut RawNode, next: u16) {
    [raw[6], raw[7]] = next.to_le_bytes();
}

/// The code points of a node that is known to be a range.
#[inline]
pub(super) fn bounds(raw: &RawNode) -> (u32, u32) {
    let [_, l0, l1, l2, high @ ..] = *raw;
    (u32::from_le_bytes([l0, l1, l2, 0]), u32::from_le_bytes(high))
}

/// The ranges of the class at `class`.
#[inline]
pub(super) fn ranges_of(nodes: &[RawNode], class: u16, ranges: u16) -> &[RawNode] {
    let first = usize::from(class) + 1;
    nodes.get(first..first + usize::from(ranges)).unwrap_or_default()
}

/// The first of `ranges` that ends at or after `code`.
#[inline]
pub(super) fn range_from(ranges: &[RawNode], code: u32) -> Option<(u32, u32)> {
    ranges.get(ranges.partition_point(|range| bounds(range).1 < code)).map(bounds)
}
