//! Version 2 of a position: each frame once, after those that it refers to, and then the parses.

use crate::grammar::matcher::arena::{
    Arena, BOTTOM, DEAD, FRAME_WORDS, Full, MAX_WORDS, Parse, State,
};
use crate::grammar::matcher::automaton::Automaton;
use crate::grammar::node::RETURN;
use crate::table;

/// A frame or a parse. It refers to a frame by its number, counted from 1.
type Record = [u8; 6];
/// The number of frames comes first.
const RECORDS_AT: usize = 2;

fn encode(parse: Parse) -> Record {
    let [[n0, n1], [c0, c1], [p0, p1]] = parse.words().map(u16::to_le_bytes);
    [n0, n1, c0, c1, p0, p1]
}

fn decode(&[n0, n1, c0, c1, p0, p1]: &Record) -> Parse {
    Parse::from_words(&[[n0, n1], [c0, c1], [p0, p1]].map(u16::from_le_bytes))
}

/// Writes the position if it fits, and returns its size.
pub(super) fn write(arena: &Arena<&[u16]>, body: &mut [u8]) -> usize {
    const FEW_MARKS: usize = 32;
    let records = body.get_mut(RECORDS_AT..).unwrap_or_default().as_chunks_mut().0;
    // Saving does not write to the arena, so its marks are on the stack: few, where few will do.
    let frame_count = if arena.frames().len() <= 32 * FEW_MARKS {
        list_frames::<FEW_MARKS>(arena, records)
    } else {
        list_frames::<{ MAX_WORDS.div_ceil(32 * FRAME_WORDS) }>(arena, records)
    };
    let position = arena.layout.position;
    let record_count = frame_count + arena.parse_count(position);

    // From the last record back, so that those it refers to still hold their addresses.
    let mut unwritten = records.get_mut(..record_count).unwrap_or_default();
    while let Some((record, earlier)) = unwritten.split_last_mut() {
        let parse = match earlier.len().checked_sub(frame_count) {
            Some(index) => arena.parse(position, index),
            None => arena.frame(decode(record).parent),
        };
        let frames = earlier.get(..frame_count).unwrap_or(earlier);
        let number = |frame| match frame {
            BOTTOM => 0,
            _ => frames.iter().rev().skip_while(|it| decode(it).parent != frame).count() as u16,
        };
        *record = encode(parse.moved(number));
        unwritten = earlier;
    }
    table::write(body, 0, (frame_count as u16).to_le_bytes());
    RECORDS_AT + size_of::<Record>() * record_count
}

/// Puts the address of each of the position's frames in a record, depth first, and counts them.
/// Out of line, so that only the marks that are needed take stack.
#[inline(never)]
fn list_frames<const MARKS: usize>(arena: &Arena<&[u16]>, records: &mut [Record]) -> usize {
    let (mut listed, mut count) = ([0_u32; MARKS], 0);
    let age = |frame: u16| arena.size().wrapping_sub(frame.into()) / FRAME_WORDS - 1;
    let is_new = |listed: &[u32; MARKS], frame: u16| {
        let word = listed.get(age(frame) / 32).filter(|_| frame != BOTTOM);
        word.is_some_and(|word| word >> (age(frame) % 32) & 1 == 0)
    };
    for Parse { parent: top, .. } in arena.parses(arena.layout.position) {
        // With no stack to climb back up, each search starts from the top again.
        while is_new(&listed, top) {
            let mut frame = top;
            while let Some(below) =
                arena.frame(frame).below().into_iter().find(|&it| is_new(&listed, it))
            {
                frame = below;
            }
            if let Some(word) = listed.get_mut(age(frame) / 32) {
                *word |= 1 << (age(frame) % 32);
            }
            if let Some(record) = records.get_mut(count) {
                *record = encode(Parse::new(RETURN, frame));
            }
            count += 1;
        }
    }
    count
}

impl Automaton<'_> {
    /// The saved state, or `DEAD` if it makes no sense in this grammar.
    pub(super) fn read_graph(&mut self, body: &[u8]) -> Result<State, Full> {
        let Some((&frame_count, records)) = body.split_first_chunk() else {
            return Ok(DEAD);
        };
        let (records, []) = records.as_chunks() else {
            return Ok(DEAD);
        };
        // The frames are pushed in a row, so that a number gives an address.
        let (frame_count, mut pushed, mut newest) = (u16::from_le_bytes(frame_count), 0, BOTTOM);
        for saved in records.iter().map(decode) {
            let is_frame = pushed < frame_count;
            let makes_sense = match is_frame {
                true => saved.node == RETURN || self.can_resume(saved.node, saved.count),
                false => self.can_wait(saved),
            };
            if !makes_sense || saved.below().iter().any(|&number| number > pushed) {
                return Ok(DEAD);
            }
            let parse = saved.moved(|number| match number {
                0 => BOTTOM,
                _ => newest + FRAME_WORDS as u16 * (pushed - number),
            });
            if is_frame {
                (newest, pushed) = (self.arena.push_frame(parse)?, pushed + 1);
            } else {
                self.arena.push_draft(parse)?;
            }
        }
        self.arena.intern_draft()
    }
}
