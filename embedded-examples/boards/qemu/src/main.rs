//! The console on the boards that QEMU emulates. The target picks the board.
//!
//! Text goes over the serial port. Logs, the command line and the exit status go by semihosting.
#![no_std]
#![no_main]

#[cfg_attr(all(target_arch = "arm", target_abi = "eabi"), path = "m0.rs")]
#[cfg_attr(target_abi = "eabihf", path = "m4f.rs")]
#[cfg_attr(target_arch = "riscv32", path = "rv32.rs")]
mod board;
#[cfg(target_arch = "arm")]
mod stack;

use console::{Console, DEFAULT_SEED, Port, Refusal};
use defmt_semihosting as _;
use semihosting::{eprintln, experimental::env, process};
use static_cell::ConstStaticCell;

static CONSOLE: ConstStaticCell<Console<{ board::MEMORY }>> = ConstStaticCell::new(Console::new());

/// Serves one line if the command line is `once`, and a person otherwise.
fn run(port: &mut impl Port) -> ! {
    defmt::info!("picosampler on {=str}", board::NAME);
    let console = CONSOLE.take();
    let is_once = env::args::<8>().is_ok_and(|args| (&args).any(|arg| matches!(arg, Ok("once"))));
    let outcome = if is_once {
        console.serve_once(port)
    } else {
        console.serve(port, || DEFAULT_SEED).map(Ok)
    };
    #[cfg(target_arch = "arm")]
    stack::report();
    match outcome {
        Ok(Ok(())) => process::exit(0),
        Ok(Err(refusal)) => {
            eprintln!("error: {refusal}");
            process::exit(if matches!(refusal, Refusal::Story(_)) { 1 } else { 2 })
        }
        Err(_) => panic!("the serial port failed"),
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    eprintln!("{info}");
    process::exit(101)
}
