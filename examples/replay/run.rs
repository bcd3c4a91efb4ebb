//! Runs one case.

use std::cell::Cell;
use std::time::{Duration, Instant};

use picosampler::{Candidate, Error, ErrorKind, F32, Logits, Request, Sampler, Stream};
use serde_json::{Value, json};

use crate::Options;
use crate::case::{Case, Step};
use crate::notation::Setup;

const HISTORY: usize = 256;
/// Room for a dozen lists of 64 biases, and as much again for breakers.
const LISTS: usize = 4096;
const TILE: usize = 256;
const TOP: usize = 5;
/// A timed step is repeated this often at least, and for this long.
const REPEATS: (usize, Duration) = (7, Duration::from_millis(5));

type Replayer<const CAPACITY: usize> = Sampler<CAPACITY, HISTORY, LISTS>;

pub fn answer<const CAPACITY: usize>(case: &Case, options: &Options) -> Value {
    let Ok(setup) = &case.setup else {
        return json!({"name": case.name, "error": ErrorKind::InvalidConfig.code()});
    };
    match steps::<CAPACITY>(setup, case, options) {
        Ok(steps) => json!({"name": case.name, "steps": steps}),
        Err(error) => json!({"name": case.name, "error": error.kind().code()}),
    }
}

fn steps<const CAPACITY: usize>(
    setup: &Setup,
    case: &Case,
    options: &Options,
) -> Result<Vec<Value>, Error> {
    let mut sampler: Replayer<CAPACITY> = setup.sampler(0)?;
    sampler.accept_all(&case.history)?;
    let answer_step = |step| {
        let before = sampler.clone();
        let mut answer = if options.streamed {
            report(&mut sampler, stream(step, &mut [0.0; TILE], &Cell::new(0)), step.u)?
        } else {
            report(&mut sampler, &*step.logits, step.u)?
        };
        if options.streamed {
            let reads = Cell::new(0);
            advance(&mut before.clone(), stream(step, &mut [0.0; TILE], &reads), step.u)?;
            answer["passes"] = reads.get().div_ceil(step.logits.len()).into();
        }
        if options.time {
            answer["micros"] =
                (fastest(&before, step, options.streamed)?.as_secs_f64() * 1e6).into();
        }
        Ok(answer)
    };
    case.steps.iter().map(answer_step).collect()
}

/// The step's logits through the tile callback, which counts how many it is asked for.
fn stream<'a>(step: &'a Step, tile: &'a mut [f32], reads: &'a Cell<usize>) -> impl Logits + 'a {
    Stream::new(step.logits.len(), F32, tile, |first, tile: &mut [f32]| {
        tile.copy_from_slice(&step.logits[first..first + tile.len()]);
        reads.set(reads.get() + tile.len());
    })
}

fn report<const CAPACITY: usize>(
    sampler: &mut Replayer<CAPACITY>,
    logits: impl Logits,
    u: f32,
) -> Result<Value, Error> {
    let (token, answer) =
        sampler.sample_and(Request::new(logits).draw(u), |token, candidates| {
            let mut top = [Candidate::default(); TOP];
            let top: Vec<_> =
                candidates.top(&mut top).iter().map(|top| (top.token, top.probability())).collect();
            (token, json!({"token": token, "count": candidates.count(), "top": top}))
        })?;
    sampler.accept(token)?;
    Ok(answer)
}

/// A bare sample and accept.
fn advance<const CAPACITY: usize>(
    sampler: &mut Replayer<CAPACITY>,
    logits: impl Logits,
    u: f32,
) -> Result<(), Error> {
    let token = sampler.sample_with(Request::new(logits).draw(u))?;
    sampler.accept(token)
}

fn fastest<const CAPACITY: usize>(
    before: &Replayer<CAPACITY>,
    step: &Step,
    streamed: bool,
) -> Result<Duration, Error> {
    let (mut best, mut repeats, began) = (Duration::MAX, 0, Instant::now());
    let mut tile = [0.0; TILE];
    while repeats < REPEATS.0 || began.elapsed() < REPEATS.1 {
        let mut sampler = before.clone();
        let start = Instant::now();
        if streamed {
            advance(&mut sampler, stream(step, &mut tile, &Cell::new(0)), step.u)?;
        } else {
            advance(&mut sampler, &*step.logits, step.u)?;
        }
        best = best.min(start.elapsed());
        repeats += 1;
    }
    Ok(best)
}
