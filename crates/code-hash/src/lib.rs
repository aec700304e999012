//! Gives a crate the hash of its own code and of the crates below it, as `env!("EAPR_CODE")`.
//!
//! Cache keys hold it, so an edit to the code retires what the old code cached, and nobody raises a version.

use std::path::{Path, PathBuf};

/// The whole of a build script. The crate's manifest needs `links`, which passes the hash on to its dependents.
pub fn emit() {
    let mut files = Vec::new();
    list(Path::new("src"), &mut files);
    files.sort();
    let mut bytes = std::env::var("CARGO_PKG_VERSION").expect("cargo sets it").into_bytes();
    for file in files {
        println!("cargo::rerun-if-changed={}", file.display());
        bytes.extend(std::fs::read(file).expect("a source file can be read"));
    }
    let mut below: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"DEP_EAPR_")).collect();
    below.sort();
    bytes.extend(below.iter().flat_map(|(_, hash)| hash.as_encoded_bytes()));
    // A checkout on Windows has other line ends.
    let hash = fnv(bytes.into_iter().filter(|&byte| byte != b'\r'));
    println!("cargo::rustc-env=EAPR_CODE={hash:032x}\ncargo::metadata=CODE={hash:032x}");
}

/// Without tests, which compute nothing for a user, and without what editors and npm leave behind.
fn list(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().expect("a source folder can be read").flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || matches!(name.as_str(), "tests" | "tests.rs" | "node_modules") {
            continue;
        }
        if entry.path().is_dir() { list(&entry.path(), files) } else { files.push(entry.path()) }
    }
}

/// FNV-1a is the same under every compiler, and a build script that needs no library holds no build up.
fn fnv(bytes: impl Iterator<Item = u8>) -> u128 {
    const BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = 0x0000000001000000000000000000013b;
    bytes.fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}
