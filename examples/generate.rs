//! `picosampler generate`, from a checkout.

fn main() -> std::process::ExitCode {
    picosampler_cli::run("generate", picosampler_cli::generate)
}
