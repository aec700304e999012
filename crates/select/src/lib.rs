//! From a table of features and outcomes to advice: the map, plans and queues, and the selector.
//!
//! Features are only named columns here. Nothing in this crate knows Java.

pub mod portfolio;
pub mod selector;
pub mod space;
