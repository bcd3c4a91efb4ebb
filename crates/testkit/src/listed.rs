//! What the stages that go by position, sequence and text are given in a random case.

use picosampler::{List, Request, Sampler, SecondRow, TokenTexts};

use crate::case::slices;
use crate::rows::{hash, unit};

#[derive(Default)]
pub struct Listed {
    /// How many of the case's first tokens come after the prompt's end.
    pub new_tokens: usize,
    tokens: Vec<(List, Vec<u32>)>,
    sequences: Vec<(List, Vec<Vec<u32>>)>,
    pub sequence_bias: Vec<(Vec<u32>, f32)>,
    pub phrases: Vec<&'static str>,
    pub texts: Option<Texts>,
    pub second_row: &'static [f32],
    second_source: Option<SecondRow<&'static [f32]>>,
}

/// Short texts of few letters, some of them empty or parts of a character.
pub struct Texts(u64);

impl TokenTexts for Texts {
    fn text(&self, token: u32) -> &[u8] {
        const TEXTS: &[&[u8]] =
            &[b"", b"a", b"b", b"a", b"ab", b"ba", b"bab", b"c", b"\xC3", b"\xA9", b"\xA9a"];
        TEXTS[hash(self.0, token as usize) as usize % TEXTS.len()]
    }
}

impl Listed {
    /// The lists name `favourites`, mostly the first two, as the case's `len` first tokens do.
    pub fn new(seed: u64, favourites: &[u32], len: usize) -> Self {
        let mut rolls = (0..).map(|nth| hash(seed ^ 0x5eed, nth) as usize);
        let mut below = move |limit: usize| rolls.next().unwrap() % limit;
        let mut some = |least: usize, most: usize| -> Vec<u32> {
            let count = least + below(most - least + 1);
            let mut token = |_| {
                let kinds = [2, 2, 6, favourites.len()][below(4)];
                favourites[below(kinds) % favourites.len()]
            };
            (0..count).map(&mut token).collect()
        };
        let positions = [len as u32 + 1, 2].map(|position| vec![position, some(1, 1)[0]]);
        let values = [1.5, -2.0, 12.0, f32::NEG_INFINITY, 0.25];
        Self {
            new_tokens: (hash(seed, 77) as usize % 9).min(len),
            tokens: vec![
                (List::EndTokens, some(0, 3)),
                (List::EncoderInput, some(1, 12)),
                (List::BeginSuppress, some(1, 2)),
                (List::ForcedFirst, some(0, 1)),
                (List::ForcedLast, some(0, 3)),
                (List::ReasoningStart, some(1, 2)),
                (List::ReasoningMessage, some(0, 2)),
            ],
            sequences: vec![
                (List::BannedSequences, vec![some(1, 3), some(2, 3), some(2, 4)]),
                (List::ReasoningEnds, vec![some(2, 3), some(3, 3)]),
                (List::ForcedPrefix, positions[..hash(seed, 78) as usize % 3].to_vec()),
            ],
            sequence_bias: values.map(|value| (some(1, 3), value)).into(),
            phrases: ["aa", "bab", "éa", "abba"][hash(seed, 79) as usize % 4..].into(),
            ..Self::default()
        }
    }

    pub fn give_texts(&mut self, seed: u64) {
        self.texts = Some(Texts(seed));
    }

    /// A request borrows the row for longer than its case is at hand, so it is never freed.
    pub fn give_second_row(&mut self, seed: u64, len: usize) {
        let logit = |token| match hash(seed ^ 2, token) {
            bits if bits % 50 == 0 => f32::NAN,
            bits => (12.0 * unit(bits)) as f32,
        };
        self.second_row = (0..len).map(logit).collect::<Vec<_>>().leak();
        self.second_source = Some(SecondRow::new(self.second_row));
    }

    pub fn tokens(&self, list: List) -> &[u32] {
        self.tokens.iter().find(|it| it.0 == list).map_or(&[], |it| &it.1)
    }

    pub fn sequences(&self, list: List) -> &[Vec<u32>] {
        self.sequences.iter().find(|it| it.0 == list).map_or(&[], |it| &it.1)
    }

    /// Sets the lists, and accepts the first tokens with the prompt's end among them.
    pub fn prepare<const C: usize, const H: usize, const L: usize>(
        &self,
        sampler: &mut Sampler<C, H, L>,
        first_tokens: &[u32],
    ) {
        for (list, tokens) in &self.tokens {
            sampler.set_tokens(*list, tokens).unwrap();
        }
        for (list, sequences) in &self.sequences {
            sampler.set_sequences(*list, &slices(sequences)).unwrap();
        }
        if !self.tokens.is_empty() {
            let bias = self.sequence_bias.iter().map(|(tokens, value)| (&tokens[..], *value));
            sampler.set_sequence_bias(&bias.collect::<Vec<_>>()).unwrap();
            sampler.set_banned_phrases(&self.phrases).unwrap();
        }
        let (prompt, new) = first_tokens.split_at(first_tokens.len() - self.new_tokens);
        sampler.accept_all(prompt).unwrap();
        sampler.end_prompt();
        sampler.accept_all(new).unwrap();
    }

    pub fn lend_to<'a, L>(&'a self, mut request: Request<'a, L>) -> Request<'a, L> {
        if let Some(texts) = &self.texts {
            request = request.texts(texts);
        }
        if let Some(row) = &self.second_source {
            request = request.second_row(row);
        }
        request
    }
}
