//! The sampler's saved state, in hexadecimal.

use crate::Error;
use crate::telling::Sampler;

/// Room for any state of the sampler, and for a position over a hundred rules deep in a grammar.
const LARGEST: usize = 2048;

/// Writes the state on a line of its own.
#[inline(never)]
pub fn save<E, const LISTS: usize>(
    sampler: &Sampler<LISTS>,
    mut sink: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), Error<'static, E>> {
    let mut saved = [0; LARGEST];
    let size = sampler.save(&mut saved).or(Err(Error::StateTooLarge))?;
    let mut write = |bytes: &[u8]| sink(bytes).map_err(Error::Sink);
    write(b"\n")?;
    for byte in &saved[..size] {
        write(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]))?;
    }
    write(b"\n")
}

#[inline(never)]
pub fn restore<E, const LISTS: usize>(
    sampler: &mut Sampler<LISTS>,
    hexadecimal: &str,
) -> Result<(), Error<'static, E>> {
    let (mut buffer, digits) = ([0; LARGEST], hexadecimal.trim_ascii());
    let saved = buffer.get_mut(..digits.len() / 2).ok_or(Error::StateTooLarge)?;
    hex::decode_to_slice(digits, saved).or(Err(Error::NotHexadecimal))?;
    sampler.restore(saved)?;
    Ok(())
}
