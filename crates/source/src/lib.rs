//! Where programs come from: trees in git or folders, a build's layout, fetching, and importers.

pub mod fetch;
mod files;
pub mod import;
mod layout;
pub mod project;
mod sources;

pub use files::{BUILD_FILES, BlobId, Role, SourceFile};
pub use layout::Layout;
pub use project::{Discovered, discover};
pub use sources::{Sources, Tree};
