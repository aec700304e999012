//! What a user adds to a study: columns of features, and steps over its outputs.

mod command;
pub mod features;
pub mod given;
pub mod steps;
