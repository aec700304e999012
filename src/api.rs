//! What `eapr recommend` does, for other Rust programs.

use std::path::{Path, PathBuf};

use eapr_base::Error;
use eapr_measure::features::{BuggyProgram, Measurer, ProgramOptions};
pub use eapr_select::selector::Limits;
pub use eapr_select::selector::recommendation::{Attempt, Neighbour, Outlook, Reason, Recommendation, SetAside};

use crate::catalogue::set_aside_unfit_tools;
use crate::models::Models;

/// Recommends repair tools for buggy Java programs. It reads their source, and builds and runs nothing.
///
/// A selector remembers the files that it has parsed, so keep one for many calls.
///
/// ```
/// use eapr::{Limits, Program, Selector};
///
/// let mut limits = Limits::default();
/// limits.tools = vec!["Nopol".into(), "ARJA".into()];
/// let bug = Program::new("datasets/example/programs/leap-year");
///
/// let recommendation = Selector::built_in().recommend(&[bug], &limits)?;
/// for attempt in &recommendation.tools {
///     println!("{} has a chance of {:.2}", attempt.tool, attempt.chance);
/// }
/// assert_eq!(recommendation.tools.len(), 2);
/// # Ok::<(), eapr::Error>(())
/// ```
pub struct Selector {
    models: Models,
    measurer: Measurer,
}

impl Selector {
    /// The models that ship with eapr. Each bug gets the one for what is known of it: a ranking,
    /// failing tests, or only its source.
    pub fn built_in() -> Self {
        Self { models: Models::built_in(), measurer: Measurer::new(None) }
    }

    /// The `model.eapr` that `eapr run` wrote for a study.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is in a format that this version does not know.
    pub fn open(model: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { models: Models::open(model.as_ref())?, measurer: Measurer::new(None) })
    }

    /// Measures the `bugs` on the calling thread, and puts the attempts on them in one order. A tool that cannot
    /// run a bug's project is [set aside](Outlook::set_aside), unless the limits name it.
    ///
    /// # Errors
    /// If a bug has no Java source, its ranking cannot be read, or the limits do not suit the model.
    pub fn recommend(&self, bugs: &[Program], limits: &Limits) -> Result<Recommendation, Error> {
        let measure = |Program { path, options }: &Program| {
            let options = ProgramOptions { formula: self.models.formula()?, ..options.clone() };
            let program = BuggyProgram::open(path, &options, &self.measurer)?;
            limits.check(self.models.choose(&program, None)?)?;
            let mut bug = self.models.measure(path.display().to_string(), &program, None)?;
            set_aside_unfit_tools(&mut bug, path, &options.failing, limits);
            Ok(bug)
        };
        Ok(Recommendation::new(
            &bugs.iter().map(measure).collect::<Result<Vec<_>, Error>>()?,
            limits,
            None,
            crate::models::feature_label,
        ))
    }
}

/// A buggy Java program, and what is known of its bug.
#[derive(Clone, Debug)]
pub struct Program {
    path: PathBuf,
    options: ProgramOptions,
}

impl Program {
    /// A Maven, Gradle or Ant project, a plain folder, or one file. Failing tests are taken from the
    /// build's reports, if it has any.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), options: ProgramOptions::default() }
    }

    /// Adds a failing test, as `org.example.CartTest#addsItem`, in place of those in the reports.
    #[must_use]
    pub fn failing(mut self, test: impl Into<String>) -> Self {
        self.options.failing.push(test.into());
        self
    }

    /// Gives a fault-localisation tool's ranking, or the folder of a spectrum to score as the model's own were.
    #[must_use]
    pub fn suspicious(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.suspicious = Some(path.into());
        self
    }
}
