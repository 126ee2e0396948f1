//! The `lifewarp` command.

fn main() -> std::process::ExitCode {
    lifewarp::cli::main()
}
