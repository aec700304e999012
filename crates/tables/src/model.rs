//! What the rest of eapr knows about bugs, features and outcomes.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eapr_base::{Error, Hash, Result};
use serde::{Deserialize, Serialize};

use super::limits::TABLE_BYTES;
use crate::repository::is_full_hash;

/// A file's bytes, from disk or from the binary, with the name that messages use for it.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub name: String,
    pub bytes: Cow<'static, [u8]>,
}

impl InputFile {
    /// Reads a file or a pipe, up to the limit on a table's size.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, unreadable) = (path.display().to_string(), |error| Error::io(path, error));
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut bytes = Vec::new();
        if size <= TABLE_BYTES {
            bytes.reserve(size as usize);
            file.take(TABLE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        }
        if size.max(bytes.len() as u64) > TABLE_BYTES {
            return Err(super::limits::too_large(&name));
        }
        Ok(Self { name, bytes: bytes.into() })
    }
}

/// One buggy program, and what is known of it before any repair is tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Bug {
    pub id: String,
    pub benchmark: String,
    pub project: String,
    pub source: Source,
    pub failures: Vec<Failure>,
    pub suspicious: Option<Suspicious>,
    /// Tests that fail even with the developers' fix. Only a repair reads them, and no feature.
    pub broken_tests: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub location: Location,
    /// Folders or files, relative to the location, with `/` between their parts. `.` is the top.
    /// With none, the roots are found as the project's build would.
    pub source_roots: Vec<String>,
    pub test_roots: Vec<String>,
}

impl Source {
    /// The hash of a source that can never change. Records and stored rows hold it, so it must never change either.
    pub fn pinned(&self) -> Option<Hash> {
        let Location::Git { revision, patches, .. } = &self.location else { return None };
        let unpatched = is_full_hash(revision).then(|| Hash::of(&(revision, &self.source_roots, &self.test_roots)))?;
        let list: Vec<Hash> = patches.list.iter().map(TreePatch::pinned).collect::<Option<_>>()?;
        Some(if list.is_empty() { unpatched } else { Hash::of(&(unpatched, list, &patches.folder)) })
    }

    /// A folder or one file, whose roots are still to be found.
    pub fn of_folder(path: &Path) -> Self {
        Self { location: Location::Folder(path.to_owned()), source_roots: Vec::new(), test_roots: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Folder(PathBuf),
    Git { repository: String, revision: String, patches: Patches },
}

/// What is applied to a revision's tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patches {
    /// In the order in which they apply.
    pub list: Vec<TreePatch>,
    /// The folder of the tree that their paths start from, if not its top.
    pub folder: Option<String>,
}

/// A diff that turns a revision into the buggy program. It may be the fix reversed, so it only ever makes the tree.
#[derive(Clone, Debug, PartialEq)]
pub enum TreePatch {
    /// On disk and not yet read. `written` is its path as the manifest gives it.
    File { path: PathBuf, written: String },
    /// A file that has been read. `name` is its path from the table or study that names it.
    Loaded { name: String, bytes: Arc<[u8]> },
    /// A file of another repository, or of the same.
    Committed { repository: String, revision: String, path: String },
}

impl TreePatch {
    /// What stands for its content, where that can be told with nothing opened.
    fn pinned(&self) -> Option<Hash> {
        match self {
            Self::File { .. } => None,
            Self::Loaded { bytes, .. } => Some(Hash::of_content(bytes)),
            Self::Committed { revision, path, .. } => is_full_hash(revision).then(|| Hash::of(&(revision, path))),
        }
    }
}

impl Location {
    /// A revision as it was committed.
    pub fn of_revision(repository: impl Into<String>, revision: impl Into<String>) -> Self {
        Self::Git { repository: repository.into(), revision: revision.into(), patches: Patches::default() }
    }

    pub fn patches(&self) -> &[TreePatch] {
        if let Self::Git { patches, .. } = self { &patches.list } else { &[] }
    }

    /// Each repository that it is read from, with the revision: the tree's, and then its patches'.
    pub fn revisions(&self) -> Vec<(&str, &str)> {
        let Self::Git { repository, revision, patches } = self else { return Vec::new() };
        let of_patches = patches.list.iter().filter_map(|patch| match patch {
            TreePatch::Committed { repository, revision, .. } => Some((repository.as_str(), revision.as_str())),
            _ => None,
        });
        [(repository.as_str(), revision.as_str())].into_iter().chain(of_patches).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Suspicious {
    /// Rows of the benchmark's `suspicious` table.
    Lines(Vec<RankedLine>),
    /// A fault-localisation tool's file or folder.
    Path(PathBuf),
}

/// A line as a fault-localisation tool ranks it. Lines with no score are ranked by their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedLine {
    pub unit: Unit,
    pub line: u32,
    pub score: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    /// A binary name.
    Class(String),
    /// A path, as it was written.
    File(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub class: String,
    pub method: Option<String>,
    pub exception: Option<String>,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub line: Option<u32>,
}

/// One row a bug. A missing value is NaN.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeatureTable {
    pub bugs: Vec<String>,
    pub features: Vec<String>,
    /// Row after row.
    pub values: Vec<f64>,
}

impl FeatureTable {
    pub fn row(&self, bug: usize) -> &[f64] {
        let width = self.features.len();
        &self.values[bug * width..][..width]
    }

    pub fn column(&self, feature: usize) -> impl Iterator<Item = f64> + '_ {
        (0..self.bugs.len()).map(move |bug| self.row(bug)[feature])
    }

    /// The table of the given rows and columns, in the given order.
    pub fn subset(&self, bugs: &[usize], features: &[usize]) -> Self {
        Self {
            bugs: bugs.iter().map(|&bug| self.bugs[bug].clone()).collect(),
            features: features.iter().map(|&feature| self.features[feature].clone()).collect(),
            values: bugs.iter().flat_map(|&bug| features.iter().map(move |&feature| self.row(bug)[feature])).collect(),
        }
    }
}

/// Every tool's attempts, in the order of the tools' names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    pub tools: Vec<ToolOutcomes>,
    /// What costs measure, when any attempt has one.
    pub cost_unit: Option<CostUnit>,
}

impl Outcomes {
    /// Whether its costs are money or tokens.
    pub fn is_priced(&self) -> bool {
        matches!(self.cost_unit, Some(CostUnit::Money | CostUnit::Tokens))
    }

    /// The attempts on the given bugs, in the given order, without the tools that tried none of them.
    pub fn subset(&self, bugs: &[usize]) -> Self {
        let narrowed = self.tools.iter().map(|tool| ToolOutcomes {
            tool: tool.tool.clone(),
            attempts: bugs.iter().map(|&bug| tool.attempts[bug].clone()).collect(),
            given_location: tool.given_location,
        });
        let tools: Vec<_> = narrowed.filter(|tool| tool.attempts.iter().any(Option::is_some)).collect();
        Self { cost_unit: self.cost_unit.filter(|_| tools.iter().any(ToolOutcomes::has_costs)), tools }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CostUnit {
    Seconds,
    Tokens,
    Money,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolOutcomes {
    pub tool: String,
    /// One for each row of the feature table; `None` where the tool was not tried.
    pub attempts: Vec<Option<Attempt>>,
    /// Whether the tool was told where the fault lies, if the study says.
    pub given_location: Option<bool>,
}

impl ToolOutcomes {
    pub fn has_costs(&self) -> bool {
        self.attempts.iter().flatten().any(|attempt| attempt.cost.is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub good: bool,
    pub ending: Ending,
    /// The outcome as a number, where it is one: an error rate, or the share of good samples.
    pub value: Option<f64>,
    pub cost: Option<f64>,
}

impl Attempt {
    /// Whether it failed because the tool did not run.
    pub fn is_error(&self) -> bool {
        !self.good && self.ending == Ending::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// Its cost is a lower bound.
    Timeout,
    Error,
}
