//! One folder of Java with what is known of its bug, as `eapr features`, `eapr recommend` and the library measure it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eapr_base::error::Result;
use eapr_base::store::Key;
use eapr_java::Library;
use eapr_source::{Discovered, Sources, discover};
use eapr_tables::{Failure, Formula, RankedLine, Source};
use serde::{Deserialize, Serialize};

use super::{EXTRACTION_VERSION, Extraction, ExtractionParams, Measurer, Subject};
use crate::localise;
use crate::localise::trace::{Crash, Trace};
use crate::localise::{Evidence, LocalisationParams, Ranking, formats};

#[derive(Clone, Debug, Default)]
pub struct ProgramOptions {
    /// A fault-localisation tool's file or folder.
    pub suspicious: Option<PathBuf>,
    /// Tests as `Class#method`, in place of those in the build's reports.
    pub failing: Vec<String>,
    /// A stack trace, which takes the place of any failing tests.
    pub trace: Option<PathBuf>,
    pub formula: Formula,
    /// Jars, and folders of jars or class files.
    pub classpath: Vec<PathBuf>,
}

pub struct BuggyProgram {
    /// What was found, in sentences for the user.
    pub notes: Vec<String>,
    pub failures: Vec<Failure>,
    pub ranked_lines: Option<Vec<RankedLine>>,
    pub subject: Subject,
}

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub ranking: Ranking,
    pub extraction: Extraction,
}

impl BuggyProgram {
    /// `path` is a Maven, Gradle or Ant project, a plain folder or one file.
    pub fn open(path: &Path, options: &ProgramOptions, measurer: &Measurer) -> Result<Self> {
        let mut found = match options.trace {
            Some(_) => Discovered { source: Source::of_folder(path), failures: Vec::new(), notes: Vec::new() },
            None => discover(path, &options.failing)?,
        };
        let ranked_lines = options.suspicious.as_ref().map(|path| formats::read(path, options.formula)).transpose()?;
        let tree = Sources::new(None).open(&found.source)?;
        if let Some(trace) = &options.trace {
            let crash = Crash::locate(Trace::read(trace)?, &tree)?;
            found.failures.push(crash.failure());
            found.notes.push(format!("found {}, thrown at {}", crash.trace.root_cause().class, crash.direct_cause));
            found.notes.extend(crash.trace.warnings);
        }
        let notes = [&found.notes, tree.notes()].concat();
        let subject = match options.classpath.as_slice() {
            [] => measurer.subject(tree),
            entries => measurer.clone().with_library(Arc::new(Library::with_class_path(entries)?)).subject(tree),
        };
        Ok(Self { notes, failures: found.failures, ranked_lines, subject })
    }

    pub fn localise(&self, params: &LocalisationParams) -> Result<Ranking> {
        self.subject.localise(&self.failures, self.ranked_lines.as_deref(), params)
    }

    /// With a store, an unchanged program is not linked again, and an edited one resolves only what the edit touches.
    pub fn measure(&self, localisation: &LocalisationParams, extraction: &ExtractionParams) -> Result<Measured> {
        let Subject { measurer, tree, .. } = &self.subject;
        let key = || {
            let code = (tree.fingerprint(), measurer.library.fingerprint());
            let evidence = (localise::VERSION, &self.failures, &self.ranked_lines, localisation);
            Key::new("program", EXTRACTION_VERSION).with(&(code, evidence, extraction))
        };
        measurer.stored(key, || {
            let ranking = self.localise(localisation)?;
            let failures = if localisation.evidence == Evidence::Source { &[] } else { self.failures.as_slice() };
            Ok(Measured { extraction: self.subject.extract(&ranking, failures, extraction)?, ranking })
        })
    }
}
