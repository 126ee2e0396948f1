//! The `lifewarp` command.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    lifewarp::cli::main()
}

/// Cargo cannot leave a program out for one target.
#[cfg(target_family = "wasm")]
fn main() -> Result<(), &'static str> {
    Err("the lifewarp command needs an operating system: on WebAssembly, use the library")
}
