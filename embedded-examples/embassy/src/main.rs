//! A pushed step in an Embassy task. The logits come over a channel, no row of them is ever held,
//! and other tasks run while the step waits for its next tile. It runs in QEMU, on Cortex-M.
//!
//! The command line names the chain. The story is printed, and then a line of counts.
#![no_std]
#![no_main]

mod heartbeat;
mod model;

use embassy_executor::Spawner;
use picosampler::{Chain, Error, Finish, Row, Scaled};
use semihosting::{experimental::env, io, io::Write, println, process};
use tiny_model::{END, LOGIT_SCALE, VOCABULARY, encode, token_bytes};

use crate::model::{ORDERS, Order, TILE, TILES};

type Sampler = picosampler::Sampler<64, 0, 0>;

const PROMPT: &[u8] = b"It is a truth";
const LENGTH: usize = 60;
const SEED: u64 = 1;

/// Sure to need one pass, so it also suits logits that cannot be sent again.
const TOP_K: Chain = Chain::new().top_k(40).temperature(0.8).dist();
/// Needs the row again when its nucleus does not fit the sampler.
const TOP_P: Chain = Chain::new().top_p(0.9).dist();

#[derive(Default)]
struct Counts {
    steps: u32,
    passes: u32,
    /// Passes in which the heartbeat ran between two tiles.
    shared: u32,
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    let core = cortex_m::Peripherals::take().unwrap();
    spawner.spawn(heartbeat::run(core.SYST).unwrap());
    spawner.spawn(model::run().unwrap());

    let chain = match (&env::args::<16>().unwrap()).next() {
        Some(Ok("top_k")) => TOP_K,
        Some(Ok("top_p")) => TOP_P,
        _ => panic!("the command line must be `top_k` or `top_p`"),
    };
    let mut sampler = Sampler::new(chain, SEED).unwrap();
    let Counts { steps, passes, shared } = tell(&mut sampler).await.unwrap();
    println!("\n{steps} steps, {passes} passes, {shared} with a heartbeat between tiles");
    process::exit(0)
}

async fn tell(sampler: &mut Sampler) -> Result<Counts, Error> {
    let mut counts = Counts::default();
    for token in encode(PROMPT) {
        ORDERS.send(Order::Read(token)).await;
    }
    for _ in 0..LENGTH {
        let token = sample(sampler, &mut counts).await?;
        if token == END {
            break;
        }
        sampler.accept(token)?;
        ORDERS.send(Order::Read(token)).await;
        io::stdout().and_then(|mut out| out.write_all(token_bytes(token))).unwrap();
    }
    Ok(counts)
}

/// The step lives across every `.await` here. Were this future dropped, the sampler would be as
/// it was.
async fn sample(sampler: &mut Sampler, counts: &mut Counts) -> Result<u32, Error> {
    let mut step = sampler.begin(VOCABULARY)?;
    counts.steps += 1;
    loop {
        ORDERS.send(Order::SendRow).await;
        let mut beats_at_first_tile = None;
        for first in (0..VOCABULARY).step_by(TILE) {
            let tile = TILES.receive().await;
            beats_at_first_tile.get_or_insert(heartbeat::beats());
            step.push(first, Row::new(&tile, Scaled::new(LOGIT_SCALE)))?;
        }
        counts.passes += 1;
        counts.shared += u32::from(beats_at_first_tile != Some(heartbeat::beats()));
        if let Finish::Token(token) = step.finish()? {
            return Ok(token);
        }
    }
}
