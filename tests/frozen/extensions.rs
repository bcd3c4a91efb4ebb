//! The traits that users implement, with only the methods that they had to write.

use picosampler::{
    Candidates, Chain, CustomSelector, CustomStage, Mask, Observer, Request, Sampler, Stage, State,
    Verdict,
};

struct FavourOdd;

impl CustomStage for FavourOdd {
    fn name(&self) -> &'static str {
        "favour_odd"
    }

    fn adjust(&self, token: u32, logit: f32) -> f32 {
        logit + (token % 2) as f32
    }
}

struct Half;

impl CustomStage for Half {
    fn name(&self) -> &'static str {
        "half"
    }

    fn decide(&self, candidates: &mut Candidates<'_>) -> Result<Verdict, &'static str> {
        Ok(Verdict::KeepBest(candidates.count() as u32 / 2))
    }
}

struct Uniform;

impl CustomSelector for Uniform {
    fn name(&self) -> &'static str {
        "uniform"
    }

    fn select(
        &self,
        candidates: &mut Candidates<'_>,
        draw: &mut dyn FnMut() -> u64,
    ) -> Result<u32, &'static str> {
        let mut tokens = Vec::new();
        candidates.for_each(|candidate| tokens.push(candidate.token));
        Ok(tokens[(draw() % tokens.len() as u64) as usize])
    }
}

struct Below(u32);

impl Mask for Below {
    fn allows(&self, token: u32) -> bool {
        token < self.0
    }
}

#[derive(Default)]
struct Trace(Vec<(&'static str, usize)>, Option<State>);

impl Observer for Trace {
    fn state(&mut self, state: State) {
        self.1 = Some(state);
    }

    fn stage(&mut self, _position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        self.0.push((stage.name(), survivors.count()));
    }
}

#[test]
fn own_stages_a_selector_a_mask_and_an_observer() {
    let chain = Chain::new().custom(0).mask().custom(1).custom_selector();
    let (mut sampler, mut trace) = (<Sampler>::new(chain, 9).unwrap(), Trace::default());
    let request = Request::new(&[0.0; 10]).stages(&[&FavourOdd, &Half]).selector(&Uniform);
    let token = sampler.sample_with(request.mask(&Below(8)).observer(&mut trace));
    assert_eq!(format!("{token:?}"), "Ok(7)");
    assert_eq!(trace.0, [("custom", 10), ("mask", 8), ("custom", 4), ("custom_selector", 4)]);
    assert_eq!(trace.1, Some(State::Ready));
}
