//! Inference against the Python reference, at its edges, and as a model of English.

use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode, token_bytes};

/// Opens a chapter of *Sense and Sensibility* that training never saw.
const HELD_OUT: &[u8] = b"The Palmers returned to Cleveland the next day, and the two families \
    at Barton were again left to entertain each other.";

fn after(tokens: impl IntoIterator<Item = u32>) -> Model {
    let mut model = Model::new();
    tokens.into_iter().for_each(|token| model.push(token));
    model
}

fn all_logits(model: &Model) -> Vec<i32> {
    let mut logits = vec![0; VOCABULARY];
    model.logits(0, &mut logits);
    logits
}

fn probability(model: &Model, token: u32) -> f64 {
    let weight = |value| (f64::from(value) * f64::from(LOGIT_SCALE)).exp();
    let weights: Vec<f64> = all_logits(model).into_iter().map(weight).collect();
    weights[token as usize] / weights.iter().sum::<f64>()
}

/// A line of the file that `train/train.py` writes with its own integer inference.
fn reference<T: std::str::FromStr<Err: std::fmt::Debug>>(line: usize) -> Vec<T> {
    let line = include_str!("reference.txt").lines().nth(line).unwrap();
    line.split(' ').map(|word| word.parse().unwrap()).collect()
}

#[test]
fn logits_equal_the_python_reference() {
    assert_eq!(all_logits(&Model::new()), reference::<i32>(1));
    assert_eq!(all_logits(&after(reference(0))), reference::<i32>(2));
}

#[test]
fn tokens_equal_the_python_reference() {
    let mut tokens: Vec<u32> = reference(0);
    tokens.retain(|&token| token != END);
    let pieces: Vec<&[u8]> = tokens.iter().copied().map(token_bytes).collect();
    assert_eq!(encode(&pieces.concat()).collect::<Vec<_>>(), tokens);
}

#[test]
fn tiles_of_any_size_agree() {
    let model = after(encode(HELD_OUT));
    let whole = all_logits(&model);
    for size in (1..=65).chain([VOCABULARY - 1]) {
        let mut tiled = vec![0; VOCABULARY];
        for (index, tile) in tiled.chunks_mut(size).enumerate() {
            model.logits(index * size, tile);
        }
        assert_eq!(tiled, whole, "tiles of {size}");
    }
}

#[test]
fn ids_outside_the_vocabulary_get_the_lowest_logit() {
    let model = Model::new();
    let mut tile = [0; 3];
    model.logits(VOCABULARY - 1, &mut tile);
    let last = all_logits(&model)[VOCABULARY - 1];
    assert_eq!(tile, [last, -(1 << 23), -(1 << 23)]);
    model.logits(usize::MAX, &mut tile);
    assert_eq!(tile, [-(1 << 23); 3]);
}

#[test]
fn pushing_an_unknown_id_changes_nothing() {
    assert_eq!(after([VOCABULARY as u32, u32::MAX]), Model::new());
}

#[test]
fn reset_forgets_the_text() {
    static FRESH: Model = Model::new();
    let mut model = after(encode(HELD_OUT));
    assert_ne!(model, FRESH);
    model.reset();
    assert_eq!(model, FRESH);
}

#[test]
fn logits_stay_in_range_on_text_unlike_english() {
    let every_token = 0..VOCABULARY as u32;
    let long_runs = encode(b"{ !\xff").flat_map(|token| [token; 100]);
    let mut model = Model::new();
    for token in every_token.chain(long_runs) {
        model.push(token);
        assert!(all_logits(&model).iter().all(|value| value.abs() < 1 << 22));
    }
}

#[test]
fn a_held_out_sentence_is_far_likelier_than_chance() {
    let mut model = Model::new();
    let mut loss = 0.0;
    for token in encode(HELD_OUT) {
        loss -= probability(&model, token).ln();
        model.push(token);
    }
    let perplexity = (loss / encode(HELD_OUT).count() as f64).exp();
    assert!(perplexity < VOCABULARY as f64 / 25.0, "{perplexity}");
}

#[test]
fn the_end_is_likelier_after_a_sentence_than_inside_one() {
    let inside = probability(&after(encode(b"They returned to the")), END);
    let outside = probability(&after(encode(b"They returned to the house.")), END);
    assert!(outside > 100.0 * inside, "{outside} against {inside}");
}
