//! The `tdlab` command.

fn main() -> std::process::ExitCode {
    tdlab::cli::main()
}
