//! Writes the C or C++ declarations of a Rust file and its modules. It takes those arguments of cbindgen's own command
//! that the generators use.

use std::error::Error;

use cbindgen::{Builder, Config};

const USAGE: &str = "usage: cbindgen --quiet --config FILE [--output FILE] SOURCE";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (config, output, source) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--quiet", "--config", config, "--output", output, source] => (config, Some(output), source),
        ["--quiet", "--config", config, source] => (config, None, source),
        _ => return Err(USAGE.into()),
    };
    let bindings = Builder::new().with_config(Config::from_file(config)?).with_src(source).generate()?;
    match output {
        Some(path) => _ = bindings.write_to_file(path),
        None => bindings.write(std::io::stdout()),
    }
    Ok(())
}
