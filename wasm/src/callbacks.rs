//! The core's callback traits, forwarded to JavaScript.
//!
//! A callback that throws is caught there and answers NaN. JavaScript then puts the sampler back
//! as it was, so it does not matter how the step ends.

use picosampler::{Candidates, Chain, CustomSelector, CustomStage, Mask, Observer, Stage, Verdict};

/// In the order of the handlers in `js/callbacks.ts`.
#[derive(Clone, Copy)]
enum Event {
    Allows,
    Random,
    Decide,
    Adjust,
    Select,
    Observe,
    Report,
    NextAdjusted,
    Accept,
    Reset,
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "callBack"]
    safe fn call_back(event: u8, a: usize, b: usize, c: f64) -> f64;
}

fn show(event: Event, candidates: &mut Candidates<'_>, b: usize, c: f64) -> f64 {
    call_back(event as u8, &raw mut *candidates as usize, b, c)
}

pub fn random() -> u64 {
    (call_back(Event::Random as u8, 0, 0, 0.0) * (1u128 << 64) as f64) as u64
}

pub fn report(token: u32, candidates: &mut Candidates<'_>) {
    show(Event::Report, candidates, token as usize, 0.0);
}

/// The call's lazy mask, selector and observer.
pub struct Host;

impl Mask for Host {
    fn allows(&self, token: u32) -> bool {
        call_back(Event::Allows as u8, token as usize, 0, 0.0) == 1.0
    }
}

impl Observer for Host {
    fn prepared(&mut self, candidates: &mut Candidates<'_>) {
        show(Event::Observe, candidates, 0, 1.0);
    }

    fn stage(&mut self, position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        show(Event::Observe, survivors, position + 1, u8::from(stage.acts()).into());
    }
}

impl CustomSelector for Host {
    fn name(&self) -> &'static str {
        "custom_selector"
    }

    fn select(
        &self,
        candidates: &mut Candidates<'_>,
        mut draw: &mut dyn FnMut() -> u64,
    ) -> Result<u32, &'static str> {
        Ok(show(Event::Select, candidates, &raw mut draw as usize, 0.0) as u32)
    }
}

/// The next draw of a running selector, from 0 to below 1.
#[unsafe(no_mangle)]
pub extern "C" fn draw(source: &mut &mut dyn FnMut() -> u64) -> f64 {
    (source() >> 11) as f64 / (1u64 << 53) as f64
}

/// The custom stage in this slot.
struct HostStage(usize);

/// The stages of the first `count` slots.
pub fn host_stages(count: usize) -> &'static [&'static dyn CustomStage] {
    macro_rules! slots {
        ($($slot:literal)*) => { &[$(&HostStage($slot)),*] };
    }
    const ALL: &[&dyn CustomStage; Chain::MAX_STAGES] =
        slots!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    ALL.get(..count).unwrap_or(ALL)
}

impl CustomStage for HostStage {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        let mut value = 0f64;
        Ok(match show(Event::Decide, candidates, self.0, &raw mut value as usize as f64) as u8 {
            1 => Verdict::Adjust,
            2 => Verdict::KeepAtLeast(value as f32),
            3 => Verdict::KeepBest(value as u32),
            4 => Verdict::Lower,
            5 => Verdict::AdjustSome,
            _ => Verdict::Pass,
        })
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        call_back(Event::Adjust as u8, token as usize, self.0, logit.into()) as f32
    }

    fn next_adjusted(&self, from: u32) -> Option<u32> {
        let token = call_back(Event::NextAdjusted as u8, from as usize, self.0, 0.0);
        (token >= 0.0).then_some(token as u32)
    }

    fn accept(&self, token: u32, is_new: bool) {
        call_back(Event::Accept as u8, token as usize, self.0, u8::from(is_new).into());
    }

    fn reset(&self) {
        call_back(Event::Reset as u8, 0, self.0, 0.0);
    }
}
