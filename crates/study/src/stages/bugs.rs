//! The three stages that run for each bug: localisation, extraction and aggregation.
//!
//! Rankings and extractions are too large to keep in salsa, so their queries return a ticket for
//! the store, and an unchanged rerun never reads them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use eapr_base::error::Result;
use eapr_base::store::{Hash, Key};
use eapr_measure::features::{AggregationParams, Extraction, ExtractionParams, Measurer, Subject};
use eapr_measure::localise::{LocalisationParams, Ranking};
use eapr_measure::{features, localise};
use eapr_source::Tree;
use eapr_tables::{Failure, RankedLine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Database, Db, Halt, Node, Recipe, Stage, Stored};

const POSITIONS_KEPT: usize = 10;

/// The parameters of the three stages.
#[derive(Clone)]
pub struct BugParams {
    pub localisation: Stored<LocalisationParams>,
    pub extraction: Stored<ExtractionParams>,
    pub aggregation: Stored<AggregationParams>,
}

/// One bug's program, opened and linked only if a stage has to compute.
pub struct Program {
    pub id: String,
    pub fingerprint: Hash,
    pub failures: Vec<Failure>,
    pub ranked: Option<Vec<RankedLine>>,
    pub open: Box<dyn Fn() -> Result<Tree> + Send + Sync>,
    pub measurer: Measurer,
}

/// One bug's row of the feature table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub values: Vec<f64>,
    pub record: BugRecord,
}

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

/// The programs that threads are measuring now. A query finds its own by the hashes in its
/// argument, so salsa neither tracks nor keeps them.
#[derive(Default)]
pub struct Workbench(Mutex<HashMap<BugKey, Arc<Work>>>);

struct Work {
    program: Program,
    /// Localisation and extraction share one link.
    linked: OnceLock<Result<(Subject, Vec<String>)>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct BugKey {
    id: String,
    source: Hash,
    failures: Hash,
    ranking: Hash,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ticket {
    key: Key,
    hash: Hash,
}

/// A ranking, with what the listing of the files passed over.
type Localised = (Ranking, Vec<String>);

/// Takes `program` through the stages up to `last`. Only aggregation gives a row.
pub fn measure(
    db: &Database,
    program: Program,
    params: &BugParams,
    last: Stage,
) -> Result<Option<Stored<Measured>>, Halt> {
    let bug = BugKey {
        id: program.id.clone(),
        source: program.fingerprint,
        failures: Hash::of(&program.failures),
        ranking: Hash::of(&program.ranked),
    };
    db.workbench().lock().insert(bug.clone(), Arc::new(Work { program, linked: OnceLock::new() }));
    let BugParams { localisation: first, extraction: second, aggregation: third } = params.clone();
    let measured = match last {
        Stage::Localisation => localisation(db, bug.clone(), first).map(|_| None),
        Stage::Extraction => extraction(db, bug.clone(), first, second).map(|_| None),
        _ => aggregation(db, bug.clone(), first, second, third).map(Some),
    };
    db.workbench().lock().remove(&bug);
    measured
}

/// Counts a bug whose row came from a stored table as reused in the stages up to `last`.
pub fn reuse(db: &Database, id: &str, last: Stage) {
    for stage in Stage::PER_BUG.into_iter().filter(|stage| *stage <= last) {
        db.ledger().record(super::Visit { stage, label: id.to_owned(), parts: Vec::new(), reused: true });
    }
}

#[salsa::tracked(returns(clone))]
fn localisation(db: &dyn Db, bug: BugKey, params: Stored<LocalisationParams>) -> Result<Ticket, Halt> {
    let recipe = Recipe::new(db, Stage::Localisation, &bug.id, localise::VERSION)
        .hash("its source", bug.source)
        .hash("its failures", bug.failures)
        .hash("its ranking", bug.ranking)
        .params("localisation", &*params);
    issue(db, recipe, || db.workbench().get(&bug).localise(&params))
}

#[salsa::tracked(returns(clone))]
fn extraction(
    db: &dyn Db,
    bug: BugKey,
    localising: Stored<LocalisationParams>,
    params: Stored<ExtractionParams>,
) -> Result<Ticket, Halt> {
    let ranking = localisation(db, bug.clone(), localising.clone())?;
    let recipe = Recipe::new(db, Stage::Extraction, &bug.id, features::EXTRACTION_VERSION)
        .hash("its source", bug.source)
        .hash("its failures", bug.failures)
        .hash("its suspicious statements", ranking.hash)
        .params("extraction", &*params);
    issue(db, recipe, || {
        let work = db.workbench().get(&bug);
        let (ranking, _): Localised = redeem(db, ranking, || work.localise(&localising))?;
        work.extract(&ranking, &params)
    })
}

#[salsa::tracked(returns(clone))]
fn aggregation(
    db: &dyn Db,
    bug: BugKey,
    localising: Stored<LocalisationParams>,
    extracting: Stored<ExtractionParams>,
    params: Stored<AggregationParams>,
) -> Node<Measured> {
    let ranking = localisation(db, bug.clone(), localising.clone())?;
    let extracted = extraction(db, bug.clone(), localising.clone(), extracting.clone())?;
    let recipe = Recipe::new(db, Stage::Aggregation, &bug.id, features::AGGREGATION_VERSION)
        .hash("its suspicious statements", ranking.hash)
        .hash("its measurements", extracted.hash)
        .params("aggregation", &*params);
    recipe.try_compute(|| {
        let work = db.workbench().get(&bug);
        let (ranking, notes) = redeem(db, ranking, || work.localise(&localising))?;
        let extracted: Extraction = redeem(db, extracted, || work.extract(&ranking, &extracting))?;
        let values = features::aggregate(&extracted, &params);
        let suspects = ranking.statements.iter().take(POSITIONS_KEPT);
        let record = BugRecord {
            origin: ranking.origin.name().to_owned(),
            suspicious: suspects
                .map(|at| Position { class: at.class.clone(), line: at.line, score: at.score })
                .collect(),
            unmeasured: None,
            problems: [notes, ranking.warnings, extracted.problems].concat(),
        };
        Ok(Measured { values, record })
    })
}

fn issue<T: Serialize>(db: &dyn Db, recipe: Recipe<'_>, compute: impl FnOnce() -> Result<T>) -> Result<Ticket, Halt> {
    let (store, key) = (&db.settings().store, recipe.key());
    let hash = recipe.find_or(store.hash_of(key), || Ok(store.put(key, &compute()?)))?;
    Ok(Ticket { key, hash })
}

/// The ticket's value, computed again if it has been damaged or collected since.
fn redeem<T: Serialize + DeserializeOwned>(
    db: &dyn Db,
    ticket: Ticket,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let store = &db.settings().store;
    store.get(ticket.key).map_or_else(|| compute().inspect(|value| _ = store.put(ticket.key, value)), Ok)
}

impl Workbench {
    fn get(&self, bug: &BugKey) -> Arc<Work> {
        self.lock()[bug].clone()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<BugKey, Arc<Work>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Work {
    fn localise(&self, params: &LocalisationParams) -> Result<Localised> {
        let (subject, notes) = self.linked()?;
        Ok((subject.localise(&self.program.failures, self.program.ranked.as_deref(), params)?, notes.clone()))
    }

    fn extract(&self, ranking: &Ranking, params: &ExtractionParams) -> Result<Extraction> {
        self.linked()?.0.extract(ranking, &self.program.failures, params)
    }

    fn linked(&self) -> Result<&(Subject, Vec<String>)> {
        let link = || {
            let tree = Arc::new((self.program.open)()?);
            Ok((self.program.measurer.subject(tree.clone()), tree.notes().to_vec()))
        };
        self.linked.get_or_init(link).as_ref().map_err(Clone::clone)
    }
}
