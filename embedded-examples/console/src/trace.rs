//! The log that `--trace` asks for.

use picosampler::{Candidates, Observer, Stage, State};

pub struct Trace;

impl Observer for Trace {
    fn state(&mut self, state: State) {
        defmt::trace!("{}", state);
    }

    fn stage(&mut self, _position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        defmt::info!("{=str} left {=usize}", stage.name(), survivors.count());
    }
}
