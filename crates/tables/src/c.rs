//! The C interface's call for each stage, as Rust. cbindgen makes the header of that.

use picosampler::List;
use picosampler::declared::{Declaration, Kind, Role, STAGES};

use crate::prose;

pub const PATH: &str = "crates/capi/src/stages.rs";

const HEAD: &str = "\
//! A call for each stage, and a name for each list. Custom stages are lent Rust code, so they have none.

use crate::chain::{ChainCell, add};
use crate::fault::Status;
";
/// What the rows say of Rust's requests, and the same for C.
const REWORDED: [(&str, &str); 5] = [
    (
        "the call's bit mask and lazy mask, such as a grammar's",
        "the grammar and picosampler_set_mask",
    ),
    ("the call's second row", "picosampler_sample_guided's second row"),
    ("the sampler's bias list and the call's", "the bias list"),
    ("`u32::MAX`, which front ends write as −1", "UINT32_MAX"),
    (" With no token it only sets `tokens_left`.", ""),
];
/// The columns of a comment's text.
const WIDTH: usize = 96;

pub fn calls() -> String {
    let calls = STAGES.iter().filter(|row| !row.is_custom()).map(call);
    let lists = List::ALL.iter().filter(|list| has_constant(**list)).map(|&list| {
        let about = format!("{} For {}.", list.parameter().about, setter(list));
        format!("\n{}pub const {}: u32 = {};\n", comment(&about), constant(list), list.code())
    });
    [crate::NOTICE, HEAD].concat() + &lists.chain(calls).collect::<String>()
}

/// The other lists have a setter to themselves.
fn has_constant(list: List) -> bool {
    matches!(list.kind(), Kind::Tokens | Kind::Sequences | Kind::Positions)
}

fn constant(list: List) -> String {
    let word =
        |it: char| if it.is_uppercase() { format!("_{it}") } else { it.to_uppercase().to_string() };
    format!("PICOSAMPLER_LIST{}", String::from_iter(format!("{list:?}").chars().map(word)))
}

fn setter(list: List) -> &'static str {
    match list.kind() {
        Kind::Tokens => "picosampler_set_tokens",
        Kind::Sequences | Kind::Positions => "picosampler_set_sequences",
        _ if list == List::Bias => "picosampler_set_bias",
        _ if list == List::Breakers => "picosampler_set_breakers",
        _ if list == List::SequenceBias => "picosampler_set_sequence_bias",
        _ if list == List::BannedPhrases => "picosampler_set_banned_phrases",
        _ => panic!("give {list:?} a setter in crates/capi, and name it here"),
    }
}

fn call(row: &Declaration) -> String {
    let name = row.name();
    let (apart, given): (Vec<_>, Vec<_>) =
        row.parameters.iter().map(|parameter| parameter.field).partition(|it| it.is_set_apart);
    let reword = |about: String, (rust, c)| about.replace(rust, c);
    let mut about = REWORDED.into_iter().fold(prose::without_links(row.about), reword);
    if row.role == Role::Selector {
        about.insert_str(0, "A selector. ");
    }
    about.extend(apart.iter().map(|it| format!(" picosampler_chain_{} may follow it.", it.name)));
    for list in row.lists.iter().filter_map(|parameter| parameter.list) {
        let name = if has_constant(list) { constant(list) } else { setter(list).into() };
        about += &format!(" See {name}.");
    }
    let typed = given
        .iter()
        .map(|it| format!(", {}: {}", it.name, if it.kind.is_real() { "f32" } else { "u32" }));
    let (typed, names) = (String::from_iter(typed), Vec::from_iter(given.iter().map(|it| it.name)));
    format!(
        "\n{}#[unsafe(no_mangle)]\n\
         pub unsafe extern \"C\" fn picosampler_chain_{name}(chain: *mut ChainCell{typed}) -> Status {{\n    \
         add(chain, |chain| chain.{name}({}))\n}}\n",
        comment(&about),
        names.join(", "),
    )
}

fn comment(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| format!("/// {line}\n")).collect()
}

#[test]
fn each_rewording_finds_its_words() {
    for (rust, _) in REWORDED {
        assert!(STAGES.iter().any(|row| prose::without_links(row.about).contains(rust)), "{rust}");
    }
}

#[test]
fn no_stage_lacks_its_call() -> crate::Result {
    let is_current = std::fs::read_to_string(crate::in_checkout(PATH))?.lines().eq(calls().lines());
    assert!(is_current, "{PATH} is stale; run `cargo xtask c-header`");
    Ok(())
}
