//! A candidate is one edit at one site.

use std::ops::Range;
use std::sync::Arc;

use eapr_base::Hash;
use eapr_jvm::{ChangedFile, Patch, Project};
use serde::{Deserialize, Serialize};

/// A statement that a failing test runs.
#[derive(Debug, Serialize)]
pub struct Site {
    /// An index into the project's files.
    pub file: usize,
    pub line: u32,
    pub host: EnclosingMember,
    /// Its Ochiai score.
    pub weight: f64,
    /// The tests that run it, as indexes into the spectrum's. They follow from the rest, so no cache key holds them.
    #[serde(skip)]
    pub tests: Vec<usize>,
}

/// The method, constructor or initialiser around a site.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EnclosingMember {
    pub range: Range<usize>,
    /// Where its name is. Only a method has one that a copy can change.
    pub name: Option<Range<usize>>,
}

/// Puts `text` in place of the bytes `range` of a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub kind: EditKind,
    pub range: Range<usize>,
    pub text: String,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditKind {
    Operator,
    Swap,
    Variable,
    Member,
    OffByOne,
    Operand,
    Expression,
    Condition,
    Delete,
    Guard,
    Insert,
    Replace,
}

/// What is known, short of its text, of the programs that an edit is equivalent to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Likeness {
    Unknown,
    /// The buggy program: it adds an assignment that nothing reads.
    DeadCode,
    /// Every insertion with this key: they differ only by statements that commute with it.
    Order(Hash),
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub site: Arc<Site>,
    pub edit: Edit,
}

impl EditKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Operator => "changes an operator",
            Self::Swap => "swaps two parts",
            Self::Variable => "uses another variable",
            Self::Member => "uses another field or method",
            Self::OffByOne => "adds or subtracts 1",
            Self::Operand => "keeps one part of an expression",
            Self::Expression => "uses another expression",
            Self::Condition => "changes a condition",
            Self::Delete => "deletes a statement",
            Self::Guard => "guards a statement",
            Self::Insert => "inserts a statement",
            Self::Replace => "replaces a statement",
        }
    }
}

impl Edit {
    pub fn new(kind: EditKind, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { kind, range, text: text.into(), likeness: Likeness::Unknown }
    }

    /// The part `within` of `source`, edited. The edit must lie inside that part.
    pub fn applied(&self, source: &str, within: Range<usize>) -> String {
        [&source[within.start..self.range.start], &self.text, &source[self.range.end..within.end]].concat()
    }
}

impl Candidate {
    pub fn patch(&self, project: &Project) -> Patch {
        let file = &project.files[self.site.file];
        Patch {
            files: vec![ChangedFile {
                path: file.path.clone(),
                text: self.edit.applied(&file.text, 0..file.text.len()),
            }],
        }
    }
}
