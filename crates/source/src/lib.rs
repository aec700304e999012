//! Where programs come from: trees in git or folders, a build's layout, fetching, and importers.

mod clone;
pub mod fetch;
mod files;
pub mod import;
mod layout;
pub mod project;
mod sources;

pub use clone::{UNKNOWN_FORMAT, git_command, git_complaint};
pub use files::{BUILD_FILES, BlobId, DEFECTS4J, Role, SourceFile};
pub use layout::builds::{parse_xml, properties};
pub use layout::{Layout, package_of};
pub use project::{Discovered, ReportedTest, discover, reported_tests, trigger_tests};
pub use sources::{PatchedFile, Sources, Tree, is_patch};
