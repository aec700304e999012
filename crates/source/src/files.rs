//! A project's files: which ones count, and how each is known.

use std::fmt;

use eapr_base::{Error, Hash, Result};
use eapr_tables::limits;
use serde::{Deserialize, Serialize};

pub const DEFECTS4J: &str = "defects4j.build.properties";

/// The files that say where a project keeps its source, the most telling first.
pub const BUILD_FILES: [&str; 7] =
    [DEFECTS4J, "pom.xml", "build.gradle", "build.gradle.kts", "build.xml", "build.properties", "default.properties"];

/// Whether a file is part of the program or of its tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Main,
    Test,
}

/// The git blob id of a file's content. In a clone that uses SHA-256, it is the start of that id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobId(pub [u8; 20]);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    /// From the top of the project, with `/` between its parts.
    pub path: String,
    pub id: BlobId,
}

/// A Java file or a build file that a walk found. A folder's file has no id until it is read.
pub struct WalkedFile {
    pub path: String,
    pub id: Option<BlobId>,
}

impl BlobId {
    /// The id that git gives to a file of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        match gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, bytes) {
            Ok(id) => Self::from_git(&id),
            // git refuses bytes that were made to collide under SHA-1; they still need an id of their own.
            Err(_) => Self(std::array::from_fn(|index| Hash::of_bytes(bytes).0[index])),
        }
    }

    pub(crate) fn from_git(id: &gix::oid) -> Self {
        Self(std::array::from_fn(|index| id.as_bytes()[index]))
    }
}

impl fmt::Debug for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&eapr_base::hexadecimal(&self.0))
    }
}

/// Whether a walk keeps the file called `name`.
pub fn is_wanted(name: &str) -> bool {
    !name.starts_with('.') && (name.ends_with(".java") || BUILD_FILES.contains(&name))
}

/// Whether builds give their output folders this name. Java packages have such names too.
pub fn may_be_output(name: &str) -> bool {
    matches!(name, "target" | "build" | "out" | "bin" | "node_modules")
}

pub fn oversized(path: &str, bytes: u64) -> Error {
    let (size, limit) = (limits::mebibytes(bytes), limits::mebibytes(limits::SOURCE_BYTES));
    Error::new(format!("{path} has {size}, over the limit of {limit} for a source file"))
        .help("if the file is generated, keep it out of the source roots")
}

pub fn check_count(origin: &impl fmt::Display, files: usize) -> Result<()> {
    if files > limits::SOURCE_FILES {
        return Err(Error::new(format!(
            "{origin} has over {} Java files, the limit for one program",
            limits::SOURCE_FILES
        ))
        .help("name one project or module, not a folder of many"));
    }
    Ok(())
}
