//! Builds the shim against the llama.cpp installed under `LLAMA_PREFIX`.

fn main() {
    println!("cargo::rerun-if-env-changed=LLAMA_PREFIX");
    println!("cargo::rerun-if-changed=llama_shim.cpp");
    let Ok(prefix) = std::env::var("LLAMA_PREFIX") else {
        // Linting needs no llama.cpp, and `cargo xtask bench` sets the variable.
        return;
    };
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(3)
        .file("llama_shim.cpp")
        .include(format!("{prefix}/include"))
        .compile("llama_shim");
    println!("cargo::rustc-link-search={prefix}/lib");
    println!("cargo::rustc-link-lib=llama");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
}
