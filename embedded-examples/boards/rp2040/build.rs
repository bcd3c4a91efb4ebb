//! Names the linker scripts. The linker runs in this folder, and so finds `memory.x`.

fn main() {
    for argument in ["--nmagic", "-Tlink.x", "-Tlink-rp.x", "-Tdefmt.x"] {
        println!("cargo::rustc-link-arg={argument}");
    }
    println!("cargo::rerun-if-changed=memory.x");
}
