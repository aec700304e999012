//! Which model judges a bug, and measuring the bug as that model's own bugs were measured.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use eapr_base::{Error, Result};
use eapr_measure::features::BuggyProgram;
use eapr_measure::{MeasureParams, features};
use eapr_select::selector::{MeasuredBug, SelectorModel};
use eapr_study::pipeline::PipelineFile;
use eapr_tables::{Formula, InputFile, Probe};

const LISTED_PROBLEMS: usize = 5;
const LISTED_FINDINGS: usize = 3;

macro_rules! built_in {
    ($kind:literal) => {
        LazyLock::new(|| {
            let bytes = include_bytes!(concat!("../datasets/models/", $kind, ".eapr"));
            SelectorModel::from_bytes(concat!("the built-in model `", $kind, "`"), bytes)
        })
    };
}

static SOURCE: LazyLock<Result<SelectorModel>> = built_in!("source");
static FAILURES: LazyLock<Result<SelectorModel>> = built_in!("failures");
static RANKING: LazyLock<Result<SelectorModel>> = built_in!("ranking");
static PROBE: LazyLock<Result<SelectorModel>> = built_in!("probe");

/// The built-in model for each kind of input, or one model of the user's for all.
pub struct Models(Option<SelectorModel>);

impl Models {
    pub fn built_in() -> Self {
        Self(None)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = InputFile::read(path)?;
        Ok(Self(Some(SelectorModel::from_bytes(&file.name, &file.bytes)?)))
    }

    /// The one that is `named`, or else the study's own if it has been run, or else the built-in ones.
    pub fn of_study(file: &PipelineFile, named: Option<&Path>) -> Result<Self> {
        let own = file.path().map(|_| file.results_folder().join("model.eapr")).filter(|path| path.is_file());
        named.or(own.as_deref()).map_or(Ok(Self::built_in()), Self::open)
    }

    pub fn are_built_in(&self) -> bool {
        self.0.is_none()
    }

    /// The user's, or else the built-in one that needs nothing but source.
    pub fn own_or_plainest(&self) -> Result<&SelectorModel> {
        self.0.as_ref().map_or_else(|| SOURCE.as_ref().map_err(Error::clone), Ok)
    }

    /// The model for what is known of `program`.
    pub fn choose(&self, program: &BuggyProgram, probe: Option<&Probe>) -> Result<&SelectorModel> {
        let built_in: &Result<SelectorModel> = match &self.0 {
            Some(model) => return Ok(model),
            None if probe.is_some() => &PROBE,
            None if program.ranked_lines.is_some() => &RANKING,
            None if !program.failures.is_empty() => &FAILURES,
            None => &SOURCE,
        };
        built_in.as_ref().map_err(Error::clone)
    }

    /// What scored the spectra of the bugs that the model for rankings was trained on.
    pub fn formula(&self) -> Result<Formula> {
        // The built-in model is not unpacked for this; a test holds it to the default.
        self.0.as_ref().map_or(Ok(Formula::default()), |model| Ok(measure_params(model)?.localisation.formula))
    }

    /// `name` is what the recommendation calls the bug.
    pub fn measure(&self, name: String, program: &BuggyProgram, probe: Option<&Probe>) -> Result<MeasuredBug<'_>> {
        let model = self.choose(program, probe)?;
        let MeasureParams { localisation, extraction, aggregation, versions } = measure_params(model)?;
        let columns = [features::columns(&extraction, &aggregation), features::probe::columns()].concat();
        let mut warnings = Vec::from_iter(unmeasurable(model, &columns)?);
        if versions != MeasureParams::VERSIONS {
            warnings
                .push("another version of eapr measured the model's bugs; run its study again to be sure".to_owned());
        }

        let measured = program.measure(&localisation, &extraction)?;
        let problems = &measured.extraction.problems;
        warnings.extend(measured.ranking.warnings.iter().chain(problems.iter().take(LISTED_PROBLEMS)).cloned());
        if problems.len() > LISTED_PROBLEMS {
            warnings.push(format!("and {} more; `eapr features` lists them", problems.len() - LISTED_PROBLEMS));
        }
        let mut notes = program.notes.clone();
        let lacks_probe =
            probe.is_none() && model.encoding.sources().any(|it| features::probe::is_column(&model.features[it].name));
        let has_skill = !lacks_probe && model.skill.holds_for(&measured.suspicious_classes);
        if has_skill
            && self.0.is_none()
            && probe.is_none()
            && program.failures.is_empty()
            && program.ranked_lines.is_none()
        {
            notes.push(
                "judging by the source alone; name a failing test or a ranking to say where the bug is".to_owned(),
            );
        }
        let mut row = features::aggregate(&measured.extraction, &aggregation);
        row.extend(probe.map(features::probe::row).unwrap_or_default());
        row.resize(columns.len(), f64::NAN);
        let (evidence, findings) =
            probe.map(|probe| (features::probe::evidence(probe), findings(probe))).unwrap_or_default();
        let set_aside = Vec::new();
        Ok(MeasuredBug { name, model, columns, row, has_skill, evidence, findings, notes, warnings, set_aside })
    }
}

/// The likeliest angelic switches, one for each line.
fn findings(probe: &Probe) -> Vec<String> {
    let mut lines = BTreeSet::new();
    let switches = probe.angelic.iter().filter(|it| lines.insert((&it.file, it.line))).take(LISTED_FINDINGS);
    let mut findings: Vec<_> = switches.map(|switch| features::probe::finding(switch, probe)).collect();
    if findings.is_empty() {
        findings
            .push(format!("none of the {} small changes that were tried makes every failing test pass", probe.tried));
    }
    findings
}

/// A model of a ready table may read features that eapr cannot measure. Some are a warning, all an error.
fn unmeasurable(model: &SelectorModel, columns: &[String]) -> Result<Option<String>> {
    let read: Vec<&String> = model.encoding.sources().map(|feature| &model.features[feature].name).collect();
    let unknown: Vec<&&String> = read.iter().filter(|name| !columns.contains(name)).collect();
    let Some(first) = unknown.first() else { return Ok(None) };
    if unknown.len() == read.len() {
        let message = format!("the model reads only features that eapr does not measure, such as `{first}`");
        let help = "to predict bugs that were measured elsewhere, add their rows to its study with no outcomes, and read predictions.csv";
        return Err(Error::new(message).help(help));
    }
    Ok(Some(format!(
        "eapr does not measure {} of the model's features, such as `{first}`, so they are missing",
        unknown.len()
    )))
}

fn measure_params(model: &SelectorModel) -> Result<MeasureParams> {
    serde_json::from_str(&model.origin.measuring).map_err(|error| {
        Error::new(format!("the model measures bugs in a way that this eapr does not know: {error}"))
            .help("use the eapr that wrote it, or run its study again with this one")
    })
}

/// A feature's id, with its plain name.
pub fn feature_label(id: &str) -> String {
    features::describe(id).map_or_else(|| id.to_owned(), |feature| format!("{id} \"{}\"", feature.name))
}

#[test]
fn the_built_in_model_was_trained_on_the_default_formula() {
    assert_eq!(measure_params(RANKING.as_ref().unwrap()).unwrap().localisation.formula, Formula::default());
}

#[test]
fn the_built_in_models_know_the_built_in_repairer_and_tools_of_the_catalogue() {
    let is_listed = |name: &str| crate::catalogue::entry_named(name).is_some_and(|entry| entry.name == name);
    for model in [&SOURCE, &FAILURES, &RANKING, &PROBE] {
        let names = model.as_ref().unwrap().tools.iter().map(|tool| tool.name.as_str());
        assert_eq!(Vec::from_iter(names.filter(|name| !is_listed(name))), ["eapr"]);
    }
}
