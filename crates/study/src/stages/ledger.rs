//! The record of which nodes a run visited, and which of them it had to compute.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use eapr_base::store::Hash;
use serde::{Deserialize, Serialize};

/// The seven stages, and the nodes that follow footprints and training and read every tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Localisation,
    Extraction,
    Aggregation,
    Selection,
    Projection,
    Footprints,
    Overlaps,
    Training,
    Scores,
    Portfolio,
}

impl Stage {
    pub const PER_BUG: [Self; 3] = [Self::Localisation, Self::Extraction, Self::Aggregation];
    pub const ALL: [Self; 10] = [
        Self::Localisation,
        Self::Extraction,
        Self::Aggregation,
        Self::Selection,
        Self::Projection,
        Self::Footprints,
        Self::Overlaps,
        Self::Training,
        Self::Scores,
        Self::Portfolio,
    ];

    /// The stages whose results this one reads.
    pub fn reads(self) -> &'static [Self] {
        match self {
            Self::Localisation => &[],
            Self::Extraction => &[Self::Localisation],
            Self::Aggregation => &[Self::Extraction],
            Self::Selection | Self::Training => &[Self::Aggregation],
            Self::Projection => &[Self::Selection],
            Self::Footprints => &[Self::Projection],
            Self::Overlaps => &[Self::Footprints],
            Self::Scores => &[Self::Training],
            Self::Portfolio => &[Self::Projection, Self::Training],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Localisation => "localisation",
            Self::Extraction => "extraction",
            Self::Aggregation => "aggregation",
            Self::Selection => "selection",
            Self::Projection => "projection",
            Self::Footprints => "footprints",
            Self::Overlaps => "overlaps",
            Self::Training => "training",
            Self::Scores => "scores",
            Self::Portfolio => "portfolio",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub stage: Stage,
    pub label: String,
    pub parts: Vec<(Cow<'static, str>, Hash)>,
    pub reused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Count {
    pub computed: usize,
    pub reused: usize,
}

#[derive(Default)]
pub struct Ledger(Mutex<Vec<Visit>>);

impl Ledger {
    pub(super) fn record(&self, visit: Visit) {
        self.lock().push(visit);
    }

    pub fn counts(&self) -> BTreeMap<Stage, Count> {
        let mut counts = BTreeMap::from(Stage::ALL.map(|stage| (stage, Count::default())));
        for visit in self.lock().iter() {
            let count = counts.entry(visit.stage).or_default();
            *(if visit.reused { &mut count.reused } else { &mut count.computed }) += 1;
        }
        counts
    }

    /// Empties the ledger. The order does not depend on the threads.
    pub fn take(&self) -> Vec<Visit> {
        let mut visits = std::mem::take(&mut *self.lock());
        visits.sort_by(|a, b| (a.stage, &a.label).cmp(&(b.stage, &b.label)));
        visits
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Visit>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
