//! What must hold for any bytes given as saved state. The fuzzer uses this too.

use picosampler::{Chain, Sampler};

/// Either the bytes are refused and nothing changes, or the sampler works and can be saved again.
pub fn restore_anything(bytes: &[u8]) -> bool {
    type Small = Sampler<4, 32, 32>;
    let saved = |sampler: &Small| {
        let mut bytes = [0; Small::MAX_SAVED_SIZE];
        sampler.save(&mut bytes).unwrap();
        bytes
    };
    let mut sampler = Small::new(Chain::new().dist(), 1).unwrap();
    let (mut twin, before) = (sampler.clone(), saved(&sampler));
    if sampler.restore(bytes).is_err() {
        assert_eq!(saved(&sampler), before);
        return false;
    }
    let row: [f32; 64] = std::array::from_fn(|token| (token * 7 % 13) as f32);
    for _ in 0..3 {
        twin.restore(&saved(&sampler)).unwrap();
        let outcome = sampler.sample(&row);
        assert_eq!(twin.sample(&row), outcome);
        let token = outcome.unwrap_or(0);
        assert!(token < 64);
        sampler.accept(token).unwrap();
    }
    true
}
