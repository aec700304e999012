//! Running, explaining, sweeping, verifying and sharing a study.

mod built_in;
mod bundles;
pub mod cluster;
mod errors;
mod faults;
mod fixture;
mod forgery;
mod incremental;
mod own_features;
mod scope;
mod status;
mod steps;
mod sweep;
mod verify;
mod versions;
mod walk_through;
mod writes;
