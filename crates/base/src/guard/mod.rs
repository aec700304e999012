//! The one guard before every write to a path that a user chose.
//!
//! eapr replaces or deletes only what it wrote and nobody has edited since, and never an input of the command. A file
//! that is the user's own, such as a pipeline file, is only ever added to.

mod edit;
mod folder;
mod ledger;
#[cfg(test)]
mod tests;

pub use edit::{create, edit};
pub use folder::{OutputFile, OutputFolder, Owner, SingleOutput};
