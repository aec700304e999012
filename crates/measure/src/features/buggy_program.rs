//! One folder of Java with what is known of its bug, as `eapr features`, `eapr recommend` and the library measure it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eapr_base::{Error, Memo, Result};
use eapr_java::Library;
use eapr_source::{Discovered, Sources, discover};
use eapr_tables::{Failure, Formula, RankedLine, Source};
use serde::{Deserialize, Serialize};

use super::{Extraction, ExtractionParams, LinkedProgram, Measurer};
use crate::localise::trace::{Crash, Trace};
use crate::localise::{Evidence, LocalisationParams, Ranking, RankingOrigin, formats};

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
    pub subject: LinkedProgram,
}

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub ranking: Ranking,
    pub extraction: Extraction,
    /// Those of the ranked statements, or all where the whole program is under suspicion.
    pub suspicious_classes: BTreeSet<String>,
}

impl BuggyProgram {
    /// `path` is a Maven, Gradle or Ant project, a plain folder or one file.
    pub fn open(path: &Path, options: &ProgramOptions, measurer: &Measurer) -> Result<Self> {
        let mut found = match options.trace {
            Some(_) => Discovered {
                source: Source::of_folder(path),
                whole: Source::of_folder(path),
                failures: Vec::new(),
                notes: Vec::new(),
            },
            None => discover(path, &options.failing)?,
        };
        let mut warnings = Vec::new();
        let ranked_lines = options.suspicious.as_ref().map(|path| formats::read(path, options.formula, &mut warnings));
        let ranked_lines = ranked_lines.transpose()?;
        let tree = Sources::new(None).open(&found.source)?;
        if let Some(trace) = &options.trace {
            let crash = Crash::locate(Trace::read(trace)?, &tree)?;
            found.failures.push(crash.failure());
            found.notes.push(format!("found {}, thrown at {}", crash.trace.root_cause().class, crash.direct_cause));
            found.notes.extend(crash.trace.warnings);
        }
        let notes = [&found.notes, tree.notes(), &warnings].concat();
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
    pub fn measure(&self, localisation: &LocalisationParams, extraction: &ExtractionParams) -> Result<Measurement> {
        let (subject, failures, ranked_lines) = (&self.subject, &self.failures[..], self.ranked_lines.as_deref());
        subject.loader.memo(&MeasurementInputs { subject, failures, ranked_lines, localisation, extraction })
    }
}

#[derive(Serialize)]
struct MeasurementInputs<'a> {
    subject: &'a LinkedProgram,
    failures: &'a [Failure],
    ranked_lines: Option<&'a [RankedLine]>,
    localisation: &'a LocalisationParams,
    extraction: &'a ExtractionParams,
}

impl Memo for MeasurementInputs<'_> {
    type Output = Measurement;
    type Error = Error;

    const NAME: &'static str = "program";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Measurement> {
        let ranking = self.subject.localise(self.failures, self.ranked_lines, self.localisation)?;
        let failures = if self.localisation.evidence == Evidence::Source { &[] } else { self.failures };
        let suspicious_classes = if ranking.origin == RankingOrigin::WholeProgram {
            self.subject.classes()?.into_iter().map(|(_, class)| class.summary.name.to_string()).collect()
        } else {
            ranking.statements.iter().map(|statement| statement.class.clone()).collect()
        };
        Ok(Measurement {
            extraction: self.subject.extract(&ranking, failures, self.extraction)?,
            ranking,
            suspicious_classes,
        })
    }
}
