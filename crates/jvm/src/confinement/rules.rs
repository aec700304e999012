//! The means of confinement, and what one confined process may do.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Confinement {
    /// Writes succeed, but land in a layer that is thrown away. The JVM has a loopback of its own.
    Overlay,
    /// Writes elsewhere fail, and so does every socket.
    Landlock,
    /// macOS's sandbox. Writes elsewhere fail, and only loopback is reached.
    Seatbelt,
    None,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Rules {
    pub folder: PathBuf,
    /// Really written.
    pub writable: Vec<PathBuf>,
    /// Written only in the process's own view. The last must be, and the others are where the system allows.
    pub overlaid: Vec<PathBuf>,
    /// An empty folder, at which that view has the changes to each of those in `N/upper`.
    pub changes: PathBuf,
}
