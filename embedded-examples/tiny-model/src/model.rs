//! Inference: one GRU between tied embeddings.

use crate::VOCABULARY;
use crate::fixed_point::{ONE, multiply, saturate};
use crate::weights::{HIDDEN, WEIGHTS, WIDTH};

/// A value from [`Model::logits`] times this is the logit, in nats.
pub const LOGIT_SCALE: f32 = 1.0 / ONE as f32;

/// Below anything that a row can give, yet exact in an `f32`.
const OUTSIDE_VOCABULARY: i32 = -(1 << 23);

/// What the model remembers of the text so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    state: [i16; HIDDEN],
    /// The state projected to an embedding, kept so that every tile need not redo it.
    features: [i16; WIDTH],
}

impl Model {
    /// A model that expects the start of a paragraph.
    #[must_use]
    pub const fn new() -> Self {
        Self { state: WEIGHTS.start_state, features: WEIGHTS.start_features }
    }

    /// Forgets the text so far.
    pub fn reset(&mut self) {
        *self = Self::new();
    }

    /// Reads one more token. An id outside the vocabulary is ignored.
    pub fn push(&mut self, token: u32) {
        if token >= VOCABULARY as u32 {
            return;
        }
        let embedded = WEIGHTS.embedding(token as usize).to_values();
        let previous = self.state;
        for (unit, value) in self.state.iter_mut().enumerate() {
            *value = next_state(unit, &embedded, &previous);
        }
        for (index, feature) in self.features.iter_mut().enumerate() {
            *feature = saturate(WEIGHTS.projection.row(index).apply(&self.state));
        }
    }

    /// Fills `out` with the next token's logits for the ids from `first` on, in units of
    /// [`LOGIT_SCALE`]. The work is proportional to `out.len()`.
    ///
    /// Every value is within ±2²², except that ids outside the vocabulary get −2²³.
    pub fn logits(&self, first: usize, out: &mut [i32]) {
        let mut tokens = first..VOCABULARY;
        out.fill_with(|| match tokens.next() {
            Some(token) => WEIGHTS.embedding(token).apply(&self.features),
            None => OUTSIDE_VOCABULARY,
        });
    }
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

/// Updates one unit at a time, so that no vector of gates is stored.
fn next_state(unit: usize, embedded: &[i16; WIDTH], state: &[i16; HIDDEN]) -> i16 {
    let drive = |row| WEIGHTS.input.row(row).apply(embedded);
    let recall = |row| WEIGHTS.recurrent.row(row).apply(state);
    let gate = |row| WEIGHTS.activation.sigmoid(drive(row) + recall(row));

    let (reset, keep, candidate_row) = (gate(unit), gate(HIDDEN + unit), 2 * HIDDEN + unit);
    // The state is within ±1, so `recall` is within ±272 and its product fits an `i32`.
    let recalled = multiply(reset, recall(candidate_row));
    let candidate = WEIGHTS.activation.tanh(drive(candidate_row) + recalled);
    (candidate + multiply(keep, i32::from(state[unit]) - candidate)) as i16
}
