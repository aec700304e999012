//! A whole study in one zip file, for a reviewer to verify.
//!
//! A bundle is only ever read: its pipeline sees the files in it and no others, and the only
//! thing unpacked is a bug's source, into a temporary folder.

mod format;
mod read;
mod write;

pub use read::Bundle;
pub use write::{BundleContents, write};
