//! The interactive map's data and scripts. assets/explorer/study.js describes the same data from the other side.

use std::collections::HashMap;
use std::io::Write;

use base64::Engine;
use eapr_select::selector::Prediction;
use eapr_select::space::{NamedFootprint, Point};
use eapr_study::stages::training::Evaluation;
use eapr_study::{BugRecord, Finished};
use eapr_tables::{Attempt, CostUnit, Ending};
use flate2::Compression;
use flate2::write::GzEncoder;
use minijinja::{Value, context};
use serde::Serialize;

use super::answers::benchmarks;
use super::answers::comparison::Comparison;
use super::answers::explanation::Explained;
use super::block::Account;
use super::draw::colour::category;
use super::meaning;
use super::page::safe;

/// Each after those that it imports.
const MODULES: [&str; 12] = [
    include_str!("assets/explorer/dom.js"),
    include_str!("assets/explorer/study.js"),
    include_str!("assets/explorer/colouring.js"),
    include_str!("assets/explorer/plot.js"),
    include_str!("assets/explorer/region.js"),
    include_str!("assets/explorer/search.js"),
    include_str!("assets/explorer/bug-list.js"),
    include_str!("assets/explorer/inspector.js"),
    include_str!("assets/explorer/legend.js"),
    include_str!("assets/explorer/gestures.js"),
    include_str!("assets/explorer/address.js"),
    include_str!("assets/explorer/main.js"),
];

/// What explorer.html needs.
pub fn explorer(study: &Finished, explained: &[Explained]) -> Value {
    // The modules share one scope in the page, which makes their imports needless.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    context! {
        data => safe(pack(&ExplorerData::new(study, explained))),
        library => safe(include_str!("assets/vendor/d3.min.js")),
        library_licence => safe(include_str!("assets/vendor/d3.LICENSE")),
        script => safe(lines.collect::<Vec<_>>().join("\n")),
    }
}

/// Gzipped JSON in base64: a fraction of the size, and no name in it can end the element that holds it.
fn pack(data: &ExplorerData) -> String {
    let json = serde_json::to_vec(data).expect("every key is text");
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(4));
    let bytes = gzip.write_all(&json).and_then(|()| gzip.finish()).expect("a vector takes any bytes");
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

/// Every list without another comment has an entry for each bug. NaN is written as null.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExplorerData<'a> {
    bugs: &'a [String],
    benchmarks: &'a [String],
    /// Of each benchmark, as in the figures.
    colours: Vec<(&'a str, String)>,
    projects: &'a [String],
    points: &'a [Option<Point>],
    records: &'a [BugRecord],
    explained: [f64; 2],
    cost_unit: Option<CostUnit>,
    features: Vec<ExplorerFeature<'a>>,
    tools: Vec<ExplorerTool<'a>>,
    /// Each pair of tools that is compared.
    pairs: Vec<([usize; 2], Account)>,
    footprints: Vec<ExplorerOutline<'a>>,
    evaluations: Vec<Predictions>,
}

#[derive(Serialize)]
struct ExplorerFeature<'a> {
    id: &'a str,
    name: String,
    meaning: String,
    /// Its weight on each axis, if it is one of the map's.
    loading: Option<Point>,
    values: Vec<f64>,
}

#[derive(Serialize)]
struct ExplorerTool<'a> {
    name: &'a str,
    explanation: Account,
    /// A letter a bug.
    outcomes: String,
    values: Vec<Option<f64>>,
    costs: Vec<Option<f64>>,
}

#[derive(Serialize)]
struct ExplorerOutline<'a> {
    kind: &'static str,
    name: &'a str,
    rings: Vec<&'a [Point]>,
    /// The whole hull, where `rings` is the trimmed one.
    dashed: Vec<&'a [Point]>,
    /// The TRACE3 shape, where that is not the footprint itself.
    core: Vec<&'a [Point]>,
}

/// A list for each tool.
#[derive(Serialize)]
struct Predictions {
    title: String,
    chances: Vec<Vec<f64>>,
    costs: Vec<Vec<f64>>,
}

impl<'a> ExplorerData<'a> {
    fn new(study: &'a Finished, explained: &[Explained]) -> Self {
        let (data, projection) = (&study.data, &study.map.projection);
        let feature = |(column, id): (usize, &'a String)| {
            let (name, meaning) = (meaning::name(id), meaning::meaning(study, id));
            let place = projection.features.iter().position(|feature| feature == id);
            let loading = place
                .and_then(|place| Some([*projection.loadings[0].get(place)?, *projection.loadings[1].get(place)?]));
            ExplorerFeature { id, name, meaning, loading, values: data.table.column(column).collect() }
        };
        let description = |(column, id): (usize, &'a String)| ExplorerFeature {
            id,
            name: String::new(),
            meaning: "It describes only: no learner sees this column.".to_owned(),
            loading: None,
            values: study.descriptions.column(column).collect(),
        };
        let descriptions = study.descriptions.features.iter().enumerate().map(description);
        let tools = data.tools.iter().zip(explained).map(|(tool, explained)| ExplorerTool {
            name: &tool.tool,
            explanation: explained.account(),
            outcomes: tool.attempts.iter().map(letter).collect(),
            values: tool.attempts.iter().map(|attempt| attempt.as_ref()?.value).collect(),
            costs: tool.attempts.iter().map(|attempt| attempt.as_ref()?.cost).collect(),
        });
        let shapes = study.footprints.tools.iter().map(|tool| &**tool).chain(study.footprints.atlas.regions());
        // The first learner is the one that recommends.
        let evaluations = study.trained.as_ref().map_or(&[][..], |trained| &trained.evaluations);
        let recommending = evaluations.iter().filter(|one| one.learner == evaluations[0].learner);
        let comparison = Comparison::of_all(study, &Vec::from_iter(0..data.tools.len()));
        let colours = (0..).map(|place| category(place).to_string());
        Self {
            colours: benchmarks::names(study).into_iter().zip(colours).collect(),
            pairs: comparison.pairs.iter().map(|pair| (pair.tools, comparison.account(pair))).collect(),
            bugs: &data.table.bugs,
            benchmarks: &data.groups.benchmarks,
            projects: &data.groups.projects,
            points: &study.map.plane.points,
            records: &study.bugs,
            explained: projection.explained_variance,
            cost_unit: data.outcomes.cost_unit,
            features: data.table.features.iter().enumerate().map(feature).chain(descriptions).collect(),
            tools: tools.collect(),
            footprints: shapes.map(outline).collect(),
            evaluations: recommending.map(|one| predictions(study, one)).collect(),
        }
    }
}

fn letter(attempt: &Option<Attempt>) -> char {
    match attempt {
        None => '-',
        Some(Attempt { good: true, .. }) => 's',
        Some(Attempt { ending: Ending::Finished, .. }) => 'f',
        Some(Attempt { ending: Ending::Timeout, .. }) => 't',
        Some(Attempt { ending: Ending::Error, .. }) => 'e',
    }
}

fn outline(NamedFootprint { kind, name, footprint }: &NamedFootprint) -> ExplorerOutline<'_> {
    let core = footprint.core().into_iter().flat_map(|shape| shape.rings()).collect();
    let (whole, is_hull) = (footprint.region().shape.rings().collect(), footprint.core().is_some());
    let (rings, dashed) = if is_hull { (footprint.trimmed.rings().collect(), whole) } else { (whole, Vec::new()) };
    ExplorerOutline { kind: kind.name(), name, rings, dashed, core }
}

/// Training may have seen only some of the bugs, and synthetic ones, so rows are matched by id.
fn predictions(study: &Finished, evaluation: &Evaluation) -> Predictions {
    let by_bug: HashMap<&str, &[Option<Prediction>]> = (evaluation.predicted.iter())
        .map(|row| (evaluation.data.table.bugs[row.bug].as_str(), row.tools.as_slice()))
        .collect();
    let columns = |value: fn(Prediction) -> Option<f64>| {
        let cell = |bug: &str, tool: usize| value(by_bug.get(bug)?.get(tool).copied()??).map(four_digits);
        let column = |tool| study.data.table.bugs.iter().map(|bug| cell(bug, tool).unwrap_or(f64::NAN)).collect();
        (0..study.data.tools.len()).map(column).collect()
    };
    Predictions {
        title: format!("{}, {}", evaluation.protocol.title(), evaluation.learner),
        chances: columns(|prediction| Some(prediction.chance)),
        costs: columns(|prediction| prediction.cost),
    }
}

/// More digits would be noise, which does not compress.
fn four_digits(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
