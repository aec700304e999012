//! The one error type: the place, the fact and the next step.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why eapr could not do what was asked. It prints as one sentence; the remedy is its
/// [`Diagnostic::help`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    help: Option<String>,
    place: Option<Arc<Place>>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    BadInput,
    Interrupted,
    ClosedPipe,
}

#[derive(Debug, PartialEq)]
struct Place {
    file: NamedSource<String>,
    span: Range<usize>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, place: None, kind: Kind::BadInput }
    }

    /// A failure to read or write `path`, with the usual remedy for its kind.
    pub fn io(path: impl AsRef<Path>, error: io::Error) -> Self {
        let path = path.as_ref().display();
        let help = match error.kind() {
            io::ErrorKind::NotFound => {
                return Self::new(format!("{path} does not exist")).help("check the path's spelling");
            }
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                "free some space (`eapr cache gc` can), then run again"
            }
            io::ErrorKind::IsADirectory => "name a file, not a folder",
            io::ErrorKind::NotADirectory | io::ErrorKind::AlreadyExists => {
                "a file stands where a folder is needed; choose another path"
            }
            _ => "check the path and its permissions",
        };
        Self::new(format!("cannot use {path}: {error}")).help(help)
    }

    pub fn interrupted() -> Self {
        let error = Self::new("interrupted").help("finished work is kept; run the same command to go on");
        Self { kind: Kind::Interrupted, ..error }
    }

    /// Whoever read standard output has stopped, as `head` does.
    pub fn closed_pipe() -> Self {
        Self { kind: Kind::ClosedPipe, ..Self::new("standard output was closed") }
    }

    pub fn help(self, remedy: impl Into<String>) -> Self {
        Self { help: Some(remedy.into()), ..self }
    }

    /// Points at the bytes `span` of `text`, which is the file called `name`.
    pub fn at(self, name: &str, text: &str, span: Range<usize>) -> Self {
        let file = NamedSource::new(name, text.to_owned());
        Self { place: Some(Arc::new(Place { file, span })), ..self }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn remedy(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.place.as_ref().map(|place| &place.file as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = LabeledSpan::underline(self.place.as_ref()?.span.clone());
        Some(Box::new(std::iter::once(label)))
    }
}

/// A parameter of the right type whose value cannot be used. The pipeline finds its line.
#[derive(Clone, Debug, PartialEq)]
pub struct BadParameter {
    /// The key within its table: `top`, or `forest.trees`.
    pub key: String,
    pub message: String,
    pub help: String,
}

impl BadParameter {
    pub fn new(key: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into(), help: help.into() }
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
