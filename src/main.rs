//! The `tdlab` command.

fn main() -> std::process::ExitCode {
    tdlab::Lab::new().main()
}
