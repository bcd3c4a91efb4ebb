//! `picosampler vocabulary`, from a checkout.

fn main() -> std::process::ExitCode {
    picosampler_cli::run("vocabulary", picosampler_cli::vocabulary)
}
