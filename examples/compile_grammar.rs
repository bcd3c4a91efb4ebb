//! `picosampler compile`, from a checkout.

fn main() -> std::process::ExitCode {
    picosampler_cli::run("compile_grammar", picosampler_cli::compile)
}
