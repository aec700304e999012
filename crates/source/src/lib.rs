//! Where programs come from: trees in git or folders, a build's layout, fetching, and importers.

pub mod fetch;
pub mod import;
pub mod project;
mod sources;

pub use project::{Discovered, discover};
pub use sources::{BlobId, Role, SourceFile, Sources, Tree};
