//! Passes text on, but for what is or may yet become a stop.

use picosampler::stop::StopMatcher;

/// The longest stop, in bytes. A [`StopMatcher`] takes no longer one.
pub const LONGEST_STOP: usize = 256;

pub struct Output<'a, Sink> {
    stops: StopMatcher<'a>,
    held: heapless::Vec<u8, LONGEST_STOP>,
    sink: Sink,
}

impl<'a, E, Sink: FnMut(&[u8]) -> Result<(), E>> Output<'a, Sink> {
    pub fn new(stops: &'a [&'a str], sink: Sink) -> Self {
        let stops = StopMatcher::new(stops, &[]).expect("a story's stops are not too long");
        Self { stops, held: heapless::Vec::new(), sink }
    }

    /// Returns whether a stop is complete. The sink is called even if nothing can be shown yet.
    pub fn push(&mut self, token: u32, bytes: &[u8]) -> Result<bool, E> {
        let progress = self.stops.push(token, bytes);
        let shown = self.held.len() + bytes.len() - progress.hold;
        let (old, new) = (shown.min(self.held.len()), shown.saturating_sub(self.held.len()));
        (self.sink)(self.held.drain(..old).as_slice())?;
        (self.sink)(&bytes[..new])?;
        if progress.stop.is_some() {
            self.held.clear();
        } else {
            self.held.extend_from_slice(&bytes[new..]).expect("less than a stop is held");
        }
        Ok(progress.stop.is_some())
    }

    /// Shows what was held back for a stop that never came.
    pub fn flush(&mut self) -> Result<(), E> {
        (self.sink)(self.held.drain(..).as_slice())
    }
}
