//! A whole study in one zip file, for a reviewer to verify or to run again.
//!
//! A bundle is only ever read, whether it is still a zip file or has been unpacked.

mod container;
mod format;
mod read;
mod write;

pub use read::Bundle;
pub use write::{BundleContents, pack};
