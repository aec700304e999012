//! A candidate is one edit at one site, and perhaps the same at its siblings.

use std::ops::Range;
use std::sync::Arc;

use eapr_base::Hash;
use eapr_jvm::{ChangedFile, Patch, Project};
use serde::{Deserialize, Serialize};

/// A statement that a failing test runs, or a constant that one of those reads.
#[derive(Debug, Serialize)]
pub struct Site {
    /// An index into the project's files.
    pub file: usize,
    pub line: u32,
    pub host: EnclosingMember,
    /// How likely the fault is to be here, beside the other sites.
    pub weight: f64,
    /// The tests that run it, as indexes into the spectrum's. They follow from the rest, so no cache key holds them.
    #[serde(skip)]
    pub tests: Vec<usize>,
}

/// The method, constructor or initialiser around a site.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EnclosingMember {
    pub range: Range<usize>,
    /// `None` if it cannot be copied.
    pub mark: Option<CopyMark>,
}

/// The byte at which a copy of a member gets its number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum CopyMark {
    AfterName(usize),
    AfterParameters { at: usize, has_any: bool },
}

/// Puts `text` in place of the bytes `range` of a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub kind: EditKind,
    pub range: Range<usize>,
    pub text: String,
    pub likeness: Likeness,
    /// How likely it is to be the fix, if the fault is at its site.
    pub weight: f64,
    pub slot: Option<Slot>,
}

/// The bytes around an edit at which it can take turns with others, in one copy of its method.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Slot {
    /// One statement, or the gap beside one.
    Statements(Range<usize>),
    Condition(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditKind {
    Operator,
    Swap,
    Variable,
    Member,
    OffByOne,
    Literal,
    Type,
    Arguments,
    Operand,
    Expression,
    Condition,
    Delete,
    Guard,
    Insert,
    Replace,
    Move,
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
    /// Later sites of the file that read the same, with where the edit begins in each.
    pub siblings: Vec<(Arc<Site>, usize)>,
}

impl EditKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Operator => "changes an operator",
            Self::Swap => "swaps two parts",
            Self::Variable => "uses another variable",
            Self::Member => "uses another field or method",
            Self::OffByOne => "adds or subtracts 1",
            Self::Literal => "changes a literal",
            Self::Type => "changes a type or a cast",
            Self::Arguments => "calls another overload",
            Self::Operand => "keeps one part of an expression",
            Self::Expression => "uses another expression",
            Self::Condition => "changes a condition",
            Self::Delete => "deletes a statement",
            Self::Guard => "guards a statement",
            Self::Insert => "inserts a statement",
            Self::Replace => "replaces a statement",
            Self::Move => "moves a statement",
        }
    }
}

impl Slot {
    pub fn range(&self) -> &Range<usize> {
        let (Self::Statements(range) | Self::Condition(range)) = self;
        range
    }
}

impl Edit {
    pub fn new(kind: EditKind, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { kind, range, text: text.into(), likeness: Likeness::Unknown, weight: 1.0, slot: None }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { weight: self.weight * factor, ..self }
    }
}

impl Candidate {
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        std::iter::once(&*self.site).chain(self.siblings.iter().map(|(site, _)| &**site))
    }

    /// How likely it is to be the fix, before any test.
    pub fn weight(&self) -> f64 {
        self.site.weight * self.edit.weight
    }

    /// The part `within` of `source`, with the edits that lie inside it.
    pub fn applied(&self, source: &str, within: Range<usize>) -> String {
        let starts = std::iter::once(self.edit.range.start).chain(self.siblings.iter().map(|&(_, start)| start));
        let (mut text, mut copied) = (String::new(), within.start);
        for start in starts.filter(|start| within.contains(start)) {
            text.extend([&source[copied..start], &self.edit.text]);
            copied = start + self.edit.range.len();
        }
        text + &source[copied..within.end]
    }

    pub fn patch(&self, project: &Project) -> Patch {
        let file = &project.files[self.site.file];
        let text = self.applied(&file.text, 0..file.text.len());
        Patch { files: vec![ChangedFile { path: file.path.clone(), text }] }
    }
}
