//! The nodes that a compiled grammar is made of.
//!
//! A sequence is a chain of `next` links that stops at [`RETURN`]. A rule, a group and the operand
//! of a repetition are each a `body`, entered like a subroutine. Literals that start with different
//! bytes can be chained by `otherwise` links, in ascending order, so that one parse waits for them
//! all. Such a chain is a branch of a trie, or a state of an automaton.

/// The link that ends a sequence, or a chain of `otherwise` links.
pub(super) const RETURN: u16 = u16::MAX;
/// The id in a token item that no token has.
pub(super) const NO_TOKEN: u32 = 1 << 24;
/// The most bytes in one [`Node::Text`].
pub(super) const LONGEST_TEXT: u8 = 128;
pub(super) const NODE_SIZE: usize = 8;

/// How a short repetition says that it has no maximum.
const NO_MAX: u16 = 0xFFF;
/// The largest maximum of a short repetition.
const SHORT_MAX: u16 = 2000;

pub(super) type RawNode = [u8; NODE_SIZE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Node {
    /// One byte from `low` to `high`.
    Byte { low: u8, high: u8, otherwise: u16, next: u16 },
    /// `length` bytes of the table's text, from `start` on.
    Text { start: u32, length: u8, otherwise: u16, next: u16 },
    /// One character from the `ranges` nodes that follow, which ascend and do not touch.
    Class { ranges: u16, next: u16 },
    /// Code points of a class or ids of a token set, inclusive.
    Range { low: u32, high: u32 },
    /// The token `id` or, if `negated`, any other.
    Token { id: u32, negated: bool, next: u16 },
    /// One token from the `ranges` nodes that follow, which ascend and do not touch.
    TokenSet { ranges: u16, next: u16 },
    /// A special token among the `entries` that follow or, if `negated`, any other special token. An
    /// entry is a range's node: the start and length of a name in the table's text, or an id and 0.
    Special { entries: u16, negated: bool, next: u16 },
    /// Follows the [keys](super::keys) in `length` bytes of the table's text, from `start` on. The
    /// first byte that leaves them is tried at the literal `next`.
    OtherKey { start: u32, length: u16, next: u16 },
    /// Either `body` or `next`.
    Fork { body: u16, next: u16 },
    /// `body`, then `next`.
    Call { body: u16, next: u16 },
    /// `body` from `min` to `max` times, then `next`.
    Repeat { min: u16, max: Option<u16>, body: u16, next: u16 },
    /// Bytes that are no node.
    Invalid,
}

impl Node {
    // One copy saves firmware 700 bytes.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn decode(raw: &RawNode) -> Self {
        let [kind, v0, v1, v2, b0, b1, n0, n1] = *raw;
        let value = u32::from_le_bytes([v0, v1, v2, 0]);
        let (body, next) = (u16::from_le_bytes([b0, b1]), u16::from_le_bytes([n0, n1]));
        let (min, max) = (value as u16 & 0xFFF, (value >> 12) as u16);
        match kind {
            2 => Self::Class { ranges: value as u16, next },
            3 => Self::Range { low: value, high: u32::from_le_bytes([b0, b1, n0, n1]) },
            4 | 5 => Self::Token { id: value | u32::from(b0) << 24, negated: kind == 5, next },
            6 => Self::Fork { body, next },
            7 => Self::Call { body, next },
            8 => Self::Repeat { min, max: (max != NO_MAX).then_some(max), body, next },
            10 => Self::TokenSet { ranges: value as u16, next },
            11 | 12 => Self::Special { entries: value as u16, negated: kind == 12, next },
            13 => Self::OtherKey { start: value, length: body, next },
            16..32 => Self::Repeat { min, max: Some(max | u16::from(kind) << 12), body, next },
            _ => Self::decode_literal(raw),
        }
    }

    /// Reads any other node as `Invalid`.
    #[inline]
    pub fn decode_literal(raw: &RawNode) -> Self {
        let [kind, v0, v1, v2, b0, b1, n0, n1] = *raw;
        let (otherwise, next) = (u16::from_le_bytes([b0, b1]), u16::from_le_bytes([n0, n1]));
        let start = u32::from_le_bytes([kind, v0, v1, v2]) >> 8;
        match kind {
            128.. => Self::Text { start, length: kind - 127, otherwise, next },
            1 => Self::Byte { low: v0, high: v0, otherwise: RETURN, next },
            9 => Self::Byte { low: v0, high: v1, otherwise, next },
            _ => Self::Invalid,
        }
    }

    /// Prefers the kinds that version 1 of the table has.
    pub fn encode(self) -> RawNode {
        let (kind, value, body, next) = match self {
            Self::Byte { low, high, otherwise: RETURN, next } if low == high => {
                (1, low.into(), 0, next)
            }
            Self::Byte { low, high, otherwise, next } => {
                (9, u16::from_le_bytes([low, high]).into(), otherwise, next)
            }
            Self::Text { start, length, otherwise, next } => {
                (length.wrapping_add(127), start, otherwise, next)
            }
            Self::Class { ranges, next } => (2, ranges.into(), 0, next),
            Self::Range { low, high } => (3, low, high as u16, (high >> 16) as u16),
            Self::Token { id, negated, next } => {
                (4 + u8::from(negated), id, (id >> 24) as u16, next)
            }
            Self::TokenSet { ranges, next } => (10, ranges.into(), 0, next),
            Self::Special { entries, negated, next } => {
                (11 + u8::from(negated), entries.into(), 0, next)
            }
            Self::OtherKey { start, length, next } => (13, start, length, next),
            Self::Fork { body, next } => (6, 0, body, next),
            Self::Call { body, next } => (7, 0, body, next),
            Self::Repeat { min, max, body, next } => {
                let kind = max.filter(|&max| max > SHORT_MAX).map_or(8, |max| 16 | max >> 12);
                (kind as u8, u32::from(min) | u32::from(max.unwrap_or(NO_MAX)) << 12, body, next)
            }
            Self::Invalid => (0, 0, 0, 0),
        };
        let [v0, v1, v2, _] = value.to_le_bytes();
        let ([b0, b1], [n0, n1]) = (body.to_le_bytes(), next.to_le_bytes());
        [kind, v0, v1, v2, b0, b1, n0, n1]
    }

    /// The byte of a literal, with nothing after it.
    pub const fn byte(byte: u8) -> Self {
        Self::Byte { low: byte, high: byte, otherwise: RETURN, next: RETURN }
    }

    /// A group, with nothing after it. Calls are kept for rules, so it is a repetition of one.
    pub const fn group(body: u16) -> Self {
        Self::Repeat { min: 1, max: Some(1), body, next: RETURN }
    }

    /// Whether a parse rests here until there is more input, rather than leading on to others.
    #[inline]
    pub fn waits(self) -> bool {
        !matches!(self, Self::Fork { .. } | Self::Call { .. } | Self::Repeat { .. })
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        matches!(self, Self::Byte { .. } | Self::Text { .. })
    }

    #[inline]
    pub fn is_token_item(self) -> bool {
        matches!(self, Self::Token { .. } | Self::TokenSet { .. } | Self::Special { .. })
    }

    /// The node with this index.
    #[inline]
    pub fn at(nodes: &[RawNode], index: u16) -> Self {
        nodes.get(usize::from(index)).map_or(Self::Invalid, Self::decode)
    }
}

/// As [`Node::is_literal`], without decoding.
#[inline]
pub(super) fn is_literal(raw: &RawNode) -> bool {
    matches!(raw[0], 1 | 9 | 128..)
}

/// Whether version 1 of the table has this kind of node.
pub(super) fn is_in_version_1(raw: &RawNode) -> bool {
    raw[0] <= 8
}

/// The `next` of any node that has one.
pub(super) fn next_of(raw: &RawNode) -> u16 {
    u16::from_le_bytes([raw[6], raw[7]])
}

/// Sets the `next` of any node that has one.
pub(super) fn set_next(raw: &mut RawNode, next: u16) {
    [raw[6], raw[7]] = next.to_le_bytes();
}

/// The two ends of a node that is known to be a range.
#[inline]
pub(super) fn bounds(raw: &RawNode) -> (u32, u32) {
    let [_, l0, l1, l2, high @ ..] = *raw;
    (u32::from_le_bytes([l0, l1, l2, 0]), u32::from_le_bytes(high))
}

/// The ranges of the class or token set at `class`.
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
