//! Runs wasm-bindgen for `scripts/web`: `lifewarp-bindgen MODULE FOLDER` writes `core_bg.wasm` and its
//! JavaScript in FOLDER. wasm-bindgen's own program would take far longer to compile.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("give a module and a folder".into());
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("core")
        .bundler(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
