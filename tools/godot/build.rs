//! Stamps the library with a hash of the code that bakes, so that a new build reads no old archive.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for folder in ["../bake/src", "../../formats/src"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                // A checkout on Windows has other line ends, and its library reads the same exports.
                std::fs::read_to_string(entry.path())?
                    .lines()
                    .for_each(|line| hasher.write(line.as_bytes()));
            }
        }
    }
    println!("cargo::rustc-env=BAKE_STAMP={:016x}", hasher.finish());
    Ok(())
}
