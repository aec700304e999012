//! What tests need from outside their own crate.

pub mod fixtures;

use std::path::{Path, PathBuf};

/// Passes `found` through. When it is absent the test is skipped, or fails if `CI` is set.
pub fn need<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI needs {what}; .ci/run installs it");
        // Written directly, since the harness hides `eprintln!` of a test that passes.
        let test = std::thread::current().name().unwrap_or("test").to_owned();
        let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("skipped {test}: needs {what}\n").as_bytes());
    }
    found
}

/// A file or folder of the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in `crates`").join(path)
}

/// A program on the `PATH`.
pub fn program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    need(name, std::env::split_paths(&folders).map(|folder| folder.join(&file)).find(|path| path.is_file()))
}
