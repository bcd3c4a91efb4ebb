//! Which tokens end a sequence. `tokenizer.json` does not say, so they are known by their names.

use alloc::vec::Vec;

use crate::Token;

/// The names that llama.cpp goes by, less those that end only an infill.
const USUAL_ENDS: &[&str] = &[
    "</s>",
    "<|endoftext|>",
    "<|im_end|>",
    "<|end|>",
    // Llama
    "<|end_of_text|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|eot|>",
    "<EOT>",
    "▁<EOT>",
    // Gemma
    "<eos>",
    "<end_of_turn>",
    "<turn|>",
    "<|tool_response>",
    // gpt-oss and Solar Open
    "<|return|>",
    "<|call|>",
    "<|flush|>",
    "<|calls|>",
    // DeepSeek, Kimi, MiniMax and SmolDocling
    "<｜end▁of▁sentence｜>",
    "[EOS]",
    "[EOT]",
    "[e~[",
    "<end_of_utterance>",
];

/// The tokens whose names usually end a sequence. They need not be marked as special, since some
/// files forget that.
pub fn usual_ends(tokens: &[Token]) -> Result<Vec<u32>, &'static str> {
    let named = (0..).zip(tokens).filter(|(_, token)| USUAL_ENDS.contains(&&*token.name));
    let named = Vec::from_iter(named);
    let has = |names: [&str; 2]| named.iter().any(|(_, token)| names.contains(&&*token.name));
    let is_end = |token: &Token| match &*token.name {
        // Where a turn has these ends of its own, this closes only a part, such as the reasoning.
        "<|end|>" => !(has(["<|return|>", "<|flush|>"]) && has(["<|call|>", "<|calls|>"])),
        // In Gemma and Qwen it is ordinary text: the HTML tag.
        "</s>" => token.is_special,
        _ => true,
    };
    let ends = Vec::from_iter(named.iter().filter(|(_, token)| is_end(token)).map(|(id, _)| *id));
    let problem = "no special token has a usual name for the end of a sequence";
    if ends.is_empty() { Err(problem) } else { Ok(ends) }
}
