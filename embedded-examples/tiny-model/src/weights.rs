//! The layout of `data/weights.bin`. A file of the wrong size fails to compile.

use crate::VOCABULARY;
use crate::fixed_point::{Row, TanhTable};

/// Values in an embedding.
pub const WIDTH: usize = 48;
/// Values in the recurrent state.
pub const HIDDEN: usize = 128;
/// The last 128 tokens, the bytes outside ASCII, never occur in the text and share a row.
const EMBEDDING_ROWS: usize = VOCABULARY - 127;

// A static, so that flash holds one copy however many crates inline the code that reads it.
pub static WEIGHTS: Weights = Weights::parse();

pub struct Weights {
    embedding: Layer<EMBEDDING_ROWS, WIDTH>,
    pub input: Layer<{ 3 * HIDDEN }, WIDTH>,
    pub recurrent: Layer<{ 3 * HIDDEN }, HIDDEN>,
    pub projection: Layer<WIDTH, HIDDEN>,
    pub activation: TanhTable,
    pub start_state: [i16; HIDDEN],
    pub start_features: [i16; WIDTH],
}

impl Weights {
    const fn parse() -> Self {
        let mut file = Reader(include_bytes!("../data/weights.bin"));
        let weights = Self {
            embedding: file.layer(),
            input: file.layer(),
            recurrent: file.layer(),
            projection: file.layer(),
            activation: TanhTable(file.table()),
            start_state: file.values(),
            start_features: file.values(),
        };
        assert!(file.0.is_empty(), "weights.bin is too long");
        weights
    }

    pub fn embedding(&self, token: usize) -> Row<WIDTH> {
        self.embedding.row(token.min(EMBEDDING_ROWS - 1))
    }
}

pub struct Layer<const OUTPUTS: usize, const INPUTS: usize> {
    biases: &'static [[u8; 2]; OUTPUTS],
    weights: &'static [[u8; INPUTS]; OUTPUTS],
}

impl<const OUTPUTS: usize, const INPUTS: usize> Layer<OUTPUTS, INPUTS> {
    pub fn row(&self, output: usize) -> Row<INPUTS> {
        Row { bias: self.biases[output], weights: &self.weights[output] }
    }
}

/// Runs at compile time only.
struct Reader(&'static [u8]);

impl Reader {
    const fn table<const ROWS: usize, const BYTES: usize>(
        &mut self,
    ) -> &'static [[u8; BYTES]; ROWS] {
        let table = self.0.as_chunks().0.first_chunk();
        let table = table.expect("weights.bin is too short");
        self.0 = self.0.split_at(ROWS * BYTES).1;
        table
    }

    const fn layer<const OUTPUTS: usize, const INPUTS: usize>(&mut self) -> Layer<OUTPUTS, INPUTS> {
        Layer { biases: self.table(), weights: self.table() }
    }

    const fn values<const N: usize>(&mut self) -> [i16; N] {
        let pairs = self.table::<N, 2>();
        let mut values = [0; N];
        let mut i = 0;
        while i < N {
            values[i] = i16::from_le_bytes(pairs[i]);
            i += 1;
        }
        values
    }
}
