//! Repair with a language model, guided by JML specifications.
//!
//! [`code`] indexes a project and writes the context of a method, and [`locate`] finds a fault from text alone; neither
//! needs a model or a JDK. [`jml`] checks a specification while the tests run. [`engine`] joins them in a loop around
//! the [`client`]. A reply is only ever text that is parsed and compiled.

mod client;
mod code;
mod engine;
mod jml;
mod locate;
mod params;

pub use client::{Model, REPLIES_FOLDER, Server, Stop};
pub use code::{BugEvidence, FileLine, MethodId, MethodIndex};
pub use engine::{Guidance, LlmEngine};
pub use locate::{Adviser, locate};
pub use params::{Form, LlmParams, Prompts};
