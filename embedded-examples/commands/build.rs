//! Compiles the schema on the host, so that the chip needs only its table.

use std::{env, error::Error, fs, path::PathBuf};

use picosampler_schema::Compiler;

fn main() -> Result<(), Box<dyn Error>> {
    let compiler = Compiler::new().whitespace(0).undeclared_keys(false);
    let compiled = compiler.schema(include_str!("commands.json")).map_err(|it| it.to_string())?;
    for warning in compiled.warnings() {
        println!("cargo::warning=commands.json: {warning}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("commands.bin"), compiled.as_bytes())?;
    fs::write(out.join("limit_words.rs"), compiled.grammar().limit_words().to_string())?;

    println!("cargo::rustc-link-arg=-L{}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
