//! Stack traces as people paste them: from a log, a build, an issue or a mail.
//!
//! `unwrap` takes off the escapes, `tokens` finds frames and markers wherever they stand, `header` finds the
//! exception's name in the text between them, and `chain` puts causes in order. Only `crash` and
//! `declaration` see the source.

mod chain;
mod crash;
mod declaration;
mod exception;
mod header;
#[cfg(test)]
mod tests;
mod tokens;
mod unwrap;

use std::path::Path;

pub use crash::Crash;
pub use declaration::FrameSite;
use eapr_base::{Result, text};
use eapr_tables::InputFile;
pub use exception::{Exception, StackFrame, Trace};

impl Trace {
    /// The first trace in a file, or in standard input if the path is `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let file = InputFile::read(if path == "-" { Path::new("/dev/stdin") } else { path })?;
        Self::parse(&file.name, &text(&file.bytes).0)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        chain::first_trace(name, &unwrap::unwrap(text))
    }
}
