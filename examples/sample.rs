//! `picosampler sample`, from a checkout.

fn main() -> std::process::ExitCode {
    picosampler_cli::run("sample", picosampler_cli::sample)
}
