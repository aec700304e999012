//! The one error type: the place, the fact and the next step.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why eapr could not do what was asked.
///
/// It prints as one sentence; [`Error::report`] adds the place and the remedy.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    message: String,
    help: Option<String>,
    place: Option<Arc<Excerpt>>,
    kind: ErrorKind,
    cause: Option<Cause>,
}

/// Whose fault an error is, which decides whether it may become a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    /// What the user gave, such as a bug that does not compile. Only this kind may be kept as the reason
    /// for a missing value, since only this kind is the same on the next run.
    Input,
    /// The machine: a full disk, a missing JDK, a server that is down. It stops the command.
    Environment,
    /// Ctrl-C, or nobody reads the output any more.
    Interrupted,
}

/// What a program may want to tell from other errors. [`Error::code`] gives the names, which never change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    NoJdk,
    DoesNotCompile,
    NoTests,
    NoTestFails,
    BadPatch,
}

#[derive(Debug, PartialEq)]
struct Excerpt {
    file: String,
    text: String,
    span: Range<usize>,
}

impl Error {
    /// A fault in what the user gave.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, place: None, kind: ErrorKind::Input, cause: None }
    }

    /// A fault of the machine, which says nothing of any bug or tool.
    pub fn environment(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Environment, ..Self::new(message) }
    }

    /// A failure to read or write `path`, with the usual remedy for its kind.
    pub fn io(path: impl AsRef<Path>, error: io::Error) -> Self {
        use io::ErrorKind::*;
        let path = path.as_ref().display();
        let (kind, help) = match error.kind() {
            NotFound => return Self::new(format!("{path} does not exist")).help("check the path's spelling"),
            IsADirectory => (ErrorKind::Input, "name a file, not a folder"),
            NotADirectory | AlreadyExists => {
                (ErrorKind::Input, "a file stands where a folder is needed; choose another path")
            }
            PermissionDenied | InvalidInput | InvalidData | InvalidFilename | UnexpectedEof => {
                (ErrorKind::Input, "check the path and its permissions")
            }
            StorageFull | QuotaExceeded | FileTooLarge => {
                (ErrorKind::Environment, "free some space (`eapr cache gc` can), then run again")
            }
            _ => (ErrorKind::Environment, "check the path and its disk, then run again"),
        };
        Self { kind, ..Self::new(format!("cannot use {path}: {error}")).help(help) }
    }

    /// A failure in a temporary file or folder, which no input can cause.
    pub fn temporary(error: io::Error) -> Self {
        Self::environment(format!("cannot use the temporary folder {}: {error}", std::env::temp_dir().display()))
            .help("free some space there, or set TMPDIR to another folder")
    }

    pub fn interrupted() -> Self {
        let error = Self::new("interrupted").help("finished work is kept; run the same command to go on");
        Self { kind: ErrorKind::Interrupted, ..error }
    }

    /// Whoever read standard output has stopped, as `head` does.
    pub fn closed_pipe() -> Self {
        Self { kind: ErrorKind::Interrupted, ..Self::new("standard output was closed") }
    }

    pub fn help(self, remedy: impl Into<String>) -> Self {
        Self { help: Some(remedy.into()), ..self }
    }

    pub fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// The same failure, where it can only be the machine's fault.
    pub fn of_environment(self) -> Self {
        if self.kind == ErrorKind::Input { Self { kind: ErrorKind::Environment, ..self } } else { self }
    }

    /// Points at the bytes `span` of `text`, which is the file called `name`.
    pub fn at(self, name: &str, text: &str, span: Range<usize>) -> Self {
        let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end.max(span.start));
        Self { place: Some(Arc::new(Excerpt { file: name.to_owned(), text: text.to_owned(), span })), ..self }
    }

    /// Lets only a fault of the input be passed over, or be the reason for a missing value. Any other is `Err`.
    pub fn of_input(self) -> Result<Self> {
        if self.kind == ErrorKind::Input { Ok(self) } else { Err(self) }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn code(&self) -> &'static str {
        match (self.cause, self.kind) {
            (Some(Cause::NoJdk), _) => "no-jdk",
            (Some(Cause::DoesNotCompile), _) => "does-not-compile",
            (Some(Cause::NoTests), _) => "no-tests",
            (Some(Cause::NoTestFails), _) => "no-test-fails",
            (Some(Cause::BadPatch), _) => "bad-patch",
            (None, ErrorKind::Input) => "bad-input",
            (None, ErrorKind::Environment) => "environment",
            (None, ErrorKind::Interrupted) => "interrupted",
        }
    }

    pub fn remedy(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The fact, the place and the remedy, as lines for a terminal. None is wrapped, so that a path can be copied.
    pub fn report(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let excerpt = self.place.as_deref().map(|Excerpt { file, text, span }| {
            let snippet = Snippet::source(text).path(file).annotation(AnnotationKind::Primary.span(span.clone()));
            renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]) + "\n"
        });
        let help = self.help.as_ref().map(|help| format!("  help: {help}\n"));
        let label = if colour { "\x1b[31merror:\x1b[0m" } else { "error:" };
        format!("{label} {self}\n{}{}", excerpt.unwrap_or_default(), help.unwrap_or_default())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// `None` if the input is at fault.
pub fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| error.of_input().map(|_| None))
}

/// The remedy for an unknown `word`, if it looks like one of `candidates`.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// The remedy for a `word` that is not one of the `known`: the one that it looks like, or else a list of them.
pub fn near_or_all(word: &str, known: &[&str]) -> String {
    did_you_mean(word, known.iter().copied()).unwrap_or_else(|| match known {
        [] => "there is none to choose from".to_owned(),
        _ => format!("choose from {}", crate::words::some_of(known, 40)),
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_of_any_text_can_be_reported() {
        for text in ["", "\n", "a = “é”\r\n\tb\r\u{feff}\0", "名前\n\n"] {
            for (start, end) in (0..20).flat_map(|start| (0..20).map(move |end| (start, end))) {
                let report = Error::new("wrong").at("a.toml", text, start..end).help("mend it").report(false);
                assert!(report.starts_with("error: wrong\n") && report.ends_with("  help: mend it\n"), "{report}");
                assert!(report.contains("a.toml"), "{report}");
            }
        }
    }
}
