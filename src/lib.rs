//! Turns logits into the next token.
#![no_std]
