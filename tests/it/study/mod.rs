//! Running, explaining, sweeping, verifying and sharing a study.

mod built_in;
pub mod bundles;
pub mod cluster;
mod errors;
mod faults;
pub mod fixture;
mod forgery;
mod incremental;
mod modern;
mod own_features;
mod scope;
mod status;
mod steps;
mod sweep;
mod verify;
mod versions;
mod walk_through;
mod writes;
