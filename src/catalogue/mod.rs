//! The outside repair tools that eapr knows, and which of them a project rules out.

mod build_release;
mod entries;
mod screening;
mod source_signs;

pub use entries::{CatalogueEntry, Checked, catalogue, entry_named};
pub use screening::set_aside_unfit_tools;
