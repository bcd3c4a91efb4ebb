//! Builds the shim against the llama.cpp installed under `LLAMA_PREFIX`.

fn main() {
    println!("cargo::rerun-if-env-changed=LLAMA_PREFIX");
    println!("cargo::rerun-if-changed=llama_shim.cpp");
    let Ok(prefix) = std::env::var("LLAMA_PREFIX") else {
        // Checking and linting need no llama.cpp.
        println!("cargo::warning=to link, set LLAMA_PREFIX to llama.cpp's installation folder");
        return;
    };
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .file("llama_shim.cpp")
        .include(format!("{prefix}/include"))
        .compile("llama_shim");
    println!("cargo::rustc-link-search={prefix}/lib");
    println!("cargo::rustc-link-lib=llama");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
}
