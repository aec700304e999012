//! The three stages that run for each bug: localisation, extraction and aggregation.

use std::sync::{Arc, OnceLock};

use eapr_base::{Error, Hash, Memo, Result, Unkeyed};
use eapr_measure::features::{self, AggregationParams, Extraction, ExtractionParams, LinkedProgram, Measurer};
use eapr_measure::localise::{LocalisationParams, Ranking};
use eapr_source::{Sources, Tree};
use eapr_tables::{Failure, RankedLine, Source};
use serde::{Deserialize, Serialize, Serializer};

use crate::nodes::{Database, Deferred, Query, Stored};

const POSITIONS_KEPT: usize = 10;

/// How one bug's row came about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BugRecord {
    /// Where its suspicious statements came from; empty for a row of a ready table.
    pub origin: String,
    /// Its ten most suspicious statements.
    pub suspicious: Vec<Position>,
    /// Why the bug could not be measured, if it could not.
    pub unmeasured: Option<String>,
    /// Files that did not parse, and the like.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub class: String,
    pub line: u32,
    pub score: Option<f64>,
}

#[derive(Clone, Serialize)]
pub struct Localise {
    #[serde(rename = "its source")]
    pub source: Arc<BugSource>,
    #[serde(rename = "its failures")]
    pub failures: Stored<Vec<Failure>>,
    #[serde(rename = "its ranking")]
    pub ranked: Stored<Option<Vec<RankedLine>>>,
    #[serde(rename = "`localisation`")]
    pub params: LocalisationParams,
}

impl Query for Localise {
    /// With what the listing of the files passed over.
    type Output = (Ranking, Vec<String>);

    fn compute(&self) -> Result<Self::Output> {
        let (subject, notes) = self.source.linked()?;
        Ok((subject.localise(&self.failures, self.ranked.as_deref(), &self.params)?, notes.clone()))
    }
}

#[derive(Serialize)]
pub struct Extract {
    #[serde(rename = "its source")]
    pub source: Arc<BugSource>,
    #[serde(rename = "its failures")]
    pub failures: Stored<Vec<Failure>>,
    #[serde(rename = "its suspicious statements")]
    pub ranking: Deferred<Localise>,
    #[serde(rename = "`extraction`")]
    pub params: ExtractionParams,
}

impl Query for Extract {
    type Output = Extraction;

    fn compute(&self) -> Result<Extraction> {
        self.source.linked()?.0.extract(&self.ranking.load()?.0, &self.failures, &self.params)
    }
}

#[derive(Serialize)]
pub struct Aggregate {
    #[serde(rename = "its suspicious statements")]
    pub ranking: Deferred<Localise>,
    #[serde(rename = "its measurements")]
    pub extracted: Deferred<Extract>,
    #[serde(rename = "`aggregation`")]
    pub params: AggregationParams,
}

impl Query for Aggregate {
    type Output = (Vec<f64>, BugRecord);

    fn compute(&self) -> Result<Self::Output> {
        let ((ranking, notes), extracted) = (self.ranking.load()?, self.extracted.load()?);
        let values = features::aggregate(&extracted, &self.params);
        let suspects = ranking.statements.iter().take(POSITIONS_KEPT);
        let record = BugRecord {
            origin: ranking.origin.name().to_owned(),
            suspicious: suspects
                .map(|at| Position { class: at.class.clone(), line: at.line, score: at.score })
                .collect(),
            unmeasured: None,
            problems: [notes, ranking.warnings, extracted.problems].concat(),
        };
        Ok((values, record))
    }
}

/// One bug's program, linked only if a stage has to compute. It serialises as its fingerprint and identity.
pub struct BugSource {
    pub identity: Hash,
    fingerprint: Hash,
    open: Box<dyn Fn() -> Result<Arc<Tree>> + Send + Sync>,
    measurer: Measurer,
    /// Localisation and extraction share one link.
    linked: OnceLock<Result<(LinkedProgram, Vec<String>)>>,
}

impl BugSource {
    pub fn of_tree(tree: Tree, measurer: Measurer) -> Self {
        let (identity, fingerprint, tree) = (tree.identity(), tree.fingerprint(), Arc::new(tree));
        Self { identity, fingerprint, open: Box::new(move || Ok(tree.clone())), measurer, linked: OnceLock::new() }
    }

    /// `revision` is the source's pinned hash.
    pub fn of_revision(
        db: &Database,
        sources: &Arc<Sources>,
        source: &Source,
        revision: Hash,
        measurer: Measurer,
    ) -> Result<Self> {
        let (store, memo) = (&db.settings.store, RevisionFingerprint { revision, place: Unkeyed((sources, source)) });
        let fingerprint = match db.settings.look_only {
            true => store.get(memo.key()).map_or_else(|| memo.compute(), Ok)?,
            false => store.memo(&memo)?,
        };
        let (sources, source) = (sources.clone(), source.clone());
        let open = Box::new(move || sources.open(&source).map(Arc::new));
        Ok(Self { identity: fingerprint, fingerprint, open, measurer, linked: OnceLock::new() })
    }

    fn linked(&self) -> Result<&(LinkedProgram, Vec<String>)> {
        let link = || (self.open)().map(|tree| (self.measurer.subject(tree.clone()), tree.notes().to_vec()));
        self.linked.get_or_init(link).as_ref().map_err(Clone::clone)
    }
}

impl Serialize for BugSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.fingerprint, self.identity).serialize(serializer)
    }
}

/// It is remembered, so that an unchanged rerun opens no repository.
#[derive(Serialize)]
struct RevisionFingerprint<'a> {
    revision: Hash,
    place: Unkeyed<(&'a Sources, &'a Source)>,
}

impl Memo for RevisionFingerprint<'_> {
    type Output = Hash;
    type Error = Error;
    const NAME: &'static str = "fingerprint";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Hash> {
        let Unkeyed((sources, source)) = self.place;
        Ok(sources.open(source)?.fingerprint())
    }
}
