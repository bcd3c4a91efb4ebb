//! The tiny model behind two channels, as it would be on a second core or an accelerator.

use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, channel::Channel};
use tiny_model::{Model, VOCABULARY};

pub const TILE: usize = 32;

pub enum Order {
    /// Read this token.
    Read(u32),
    /// Send the next token's logits, a tile at a time and in order.
    SendRow,
}

pub static ORDERS: Channel<CriticalSectionRawMutex, Order, 1> = Channel::new();
pub static TILES: Channel<CriticalSectionRawMutex, [i32; TILE], 1> = Channel::new();

#[embassy_executor::task]
pub async fn run() {
    let mut model = Model::new();
    loop {
        match ORDERS.receive().await {
            Order::Read(token) => model.push(token),
            Order::SendRow => {
                for first in (0..VOCABULARY).step_by(TILE) {
                    let mut tile = [0; TILE];
                    model.logits(first, &mut tile);
                    TILES.send(tile).await;
                }
            }
        }
    }
}
