//! Exports the stack pointer, which JavaScript puts back after a stack overflow.

fn main() {
    println!("cargo::rustc-link-arg-cdylib=--export=__stack_pointer");
}
