//! The walk through the candidates from the best down.

use super::{Candidates, Next, Run, Scan};
use crate::kernel::Key;

impl Candidates<'_> {
    /// Shows `visit` up to `limit` candidates, best first, while it returns true. This takes a
    /// scan for each bufferful.
    pub(crate) fn each_sorted(&mut self, limit: usize, mut visit: impl FnMut(u32, f32) -> bool) {
        self.sorted_pages(limit, &mut visit);
    }

    fn sorted_pages(&mut self, limit: usize, visit: &mut dyn FnMut(u32, f32) -> bool) {
        let mut left = limit.min(self.vocabulary());
        self.load_head(left.max(1), self.worth_loading(left.max(1)));
        let mut is_head = true;
        loop {
            self.buffer.sort_by_key();
            let mut page = self.buffer.entries();
            page.truncate(page.len().min(left));
            left -= page.len();
            let last = page.get(page.len().wrapping_sub(1));
            let wants_more = page.iter_mut().all(|(id, score)| visit(id, *score));
            match last {
                Some((id, score)) if wants_more && left > 0 && !self.buffer.is_complete() => {
                    self.load_page(Key::new(score, id), left.min(self.buffer.capacity()));
                    is_head = false;
                }
                _ if is_head => return self.buffer.sort_by_id(),
                _ => return self.buffer.unload(),
            }
        }
    }

    /// Puts the best `limit` candidates below `last` in the buffer.
    fn load_page(&mut self, last: Key, limit: usize) {
        self.buffer.begin(f32::MIN);
        let everything = Scan::of_source(0..self.vocabulary(), f32::MIN);
        self.show(everything, &mut |Run { ids, scores, buffer, .. }: &mut Run<'_, '_>| {
            let Some(buffer) = buffer else { return Next::Stop };
            for (&id, &score) in ids.iter().zip(*scores) {
                if Key::new(score, id) < last {
                    buffer.offer(id, score, limit);
                }
            }
            buffer.entry_floor().map_or(Next::Continue, Next::Raise)
        });
    }
}
