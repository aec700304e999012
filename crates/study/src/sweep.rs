//! One study under many settings. The points share every node that their settings leave the same.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use eapr_base::{Error, Random, Result, did_you_mean};
use eapr_learn::TreeStore;

use super::outputs::SweepScore;
use crate::inputs::Inputs;
use crate::measure::{Measuring, SourceOptions};
use crate::nodes::Database;
use crate::pipeline::{Override, PipelineFile, flatten};
use crate::schedule::{Study, prepare};
use crate::stages::Stage;
use crate::stored_rows::MeasuredRows;
use crate::sweep_files::SweepBasis;

/// Far above any sweep that could finish.
const MAX_POINTS: usize = 10_000;
/// salsa keeps every model that it has seen, so its memory is cleared this often.
const POINTS_KEPT_IN_MEMORY: usize = 8;

/// The points to run, in the order that shares the most work.
pub struct Sweep {
    pub keys: Vec<String>,
    pub points: Vec<Vec<Override>>,
}

/// What running some points gave.
pub struct Swept {
    pub points: Vec<ScoredPoint>,
    /// Those that `eapr run` would give for any of them, each once.
    pub warnings: Vec<String>,
    /// `None` if no point ran.
    pub basis: Option<SweepBasis>,
    /// The files that were read.
    pub inputs: BTreeSet<PathBuf>,
}

pub struct ScoredPoint {
    pub settings: Vec<Override>,
    pub figures: Vec<SweepScore>,
}

impl Sweep {
    /// The grid of the file's `[sweep]` table and of `extra`, or a seeded `sample` of its points.
    pub fn new(file: &PipelineFile, extra: &[Override], sample: Option<usize>) -> Result<Self> {
        let mut axes = flatten(&file.pipeline.sweep);
        axes.retain(|axis| !extra.iter().any(|given| given.key == axis.key));
        axes.extend_from_slice(extra);
        // The slowest axis is the earliest stage's.
        axes.sort_by_key(|axis| Stage::all().position(|stage| axis.key.starts_with(stage.name())));
        if axes.is_empty() {
            return Err(Error::new(format!("{} has nothing to sweep", file.name()))
                .help("add a [sweep] table, such as \"localisation.top\" = [10, 50], or give --vary KEY=A,B"));
        }
        let mut choices = Vec::new();
        for axis in &axes {
            let at_axis = |error: Error| file.at_key(&format!("sweep.{}", axis.key), error);
            let values = axis.values();
            if values.is_empty() {
                return Err(at_axis(
                    Error::new(format!("the sweep has no value for `{}`", axis.key)).help("list at least one"),
                ));
            }
            choices.push(values.into_iter().map(|value| Override { key: axis.key.clone(), value }).collect::<Vec<_>>());
        }
        let sizes: Vec<_> = choices.iter().map(Vec::len).collect();
        let mut picked = pick(&sizes, sample, file.pipeline.seed).map_err(|error| file.at_key("sweep", error))?;
        // Points that differ only in a number of trees run in a row, to share them.
        picked.sort_by_cached_key(|picks| {
            Vec::from_iter(picks.iter().zip(&axes).filter(|(_, axis)| !counts_trees(&axis.key)).map(|(pick, _)| *pick))
        });
        let point =
            |picks: Vec<usize>| picks.into_iter().zip(&choices).map(|(pick, axis)| axis[pick].clone()).collect();
        let plan = Self {
            keys: axes.into_iter().map(|axis| axis.key).collect(),
            points: picked.into_iter().map(point).collect(),
        };
        // A mistake in the last point should not wait for all the others.
        plan.points.iter().try_for_each(|point: &Vec<Override>| file.with(point).map(drop))?;
        Ok(plan)
    }

    /// Runs the points at `places`, calling `starting` before each.
    pub fn run(
        &self,
        db: &mut Database,
        file: &PipelineFile,
        options: &SourceOptions,
        until: Option<Stage>,
        places: &[usize],
        starting: &dyn Fn(usize),
    ) -> Result<Swept> {
        let mut prepared: Option<(Vec<Override>, Arc<Inputs>, Arc<MeasuredRows>)> = None;
        let mut swept = Swept { points: Vec::new(), warnings: Vec::new(), basis: None, inputs: BTreeSet::new() };
        let (mut seen, mut grown_under) = (BTreeSet::new(), None);
        for (done, &place) in places.iter().enumerate() {
            starting(place);
            let settings = &self.points[place];
            let file = file.with(settings)?;
            let others = Vec::from_iter(settings.iter().filter(|setting| !counts_trees(&setting.key)));
            if others.len() < settings.len() && grown_under.replace(others.clone()) != Some(others) {
                db.trees = TreeStore::keeping();
            }
            let early: Vec<_> = settings.iter().filter(|setting| !follows_aggregation(&setting.key)).cloned().collect();
            let (_, inputs, measured) = match prepared.take().filter(|(same, ..)| *same == early) {
                Some(same) => prepared.insert(same),
                None => {
                    let inputs = prepare(db, &file, options)?;
                    let measured = Measuring::new(db, &file, &inputs, options).all(db, Stage::Aggregation)?;
                    prepared.insert((early, Arc::new(inputs), Arc::new(measured)))
                }
            };
            let study = Study::from_rows(db, &file, inputs.clone(), measured.clone(), until)?;
            let mut outputs = study.outputs();
            let warnings =
                inputs.mishaps.iter().chain(&inputs.warnings).chain(outputs.iter().flat_map(|(_, it)| &it.warnings));
            swept.warnings.extend(warnings.filter(|warning| seen.insert(String::clone(warning))).cloned());
            swept.basis.get_or_insert_with(|| SweepBasis::new(&self.keys, &study.lock()));
            swept.inputs.extend(inputs.paths(&file));
            // A step's figures come last, so that adding one does not change how a sweep is sorted.
            outputs.sort_by_key(|(stage, _)| (*stage == Stage::Steps, std::cmp::Reverse(*stage)));
            let figures = outputs.into_iter().flat_map(|(_, outputs)| outputs.figures).collect();
            swept.points.push(ScoredPoint { settings: settings.clone(), figures });
            if (done + 1) % POINTS_KEPT_IN_MEMORY == 0 {
                db.forget();
            }
        }
        Ok(swept)
    }
}

impl ScoredPoint {
    pub fn figure(&self, name: &str) -> Option<&SweepScore> {
        self.figures.iter().find(|figure| figure.name == name && !figure.value.is_nan())
    }
}

/// Every figure that some point has, the most telling first.
pub fn measures(points: &[ScoredPoint]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = points.iter().flat_map(|point| &point.figures).map(|figure| &figure.name);
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

/// Puts the best point first, and returns the name of the figure that decided it.
pub fn sort(points: &mut [ScoredPoint], by: Option<&str>) -> Result<String> {
    let known = measures(points);
    let Some(name) = by.or(known.first().map(String::as_str)) else {
        return Err(
            Error::new("the sweep's points have no figures to compare").help("run it at least until projection")
        );
    };
    if !known.iter().any(|known| known == name) {
        let help =
            did_you_mean(name, known.iter().map(String::as_str)).unwrap_or(format!("it has {}", known.join(", ")));
        return Err(Error::new(format!("the sweep has no figure `{name}` to sort by")).help(help));
    }
    let badness = |point: &ScoredPoint| {
        point.figure(name).map_or(f64::INFINITY, |it| if it.higher_is_better { -it.value } else { it.value })
    };
    points.sort_by(|a, b| badness(a).total_cmp(&badness(b)));
    Ok(name.to_owned())
}

fn counts_trees(key: &str) -> bool {
    key.starts_with("training.") && (key.ends_with(".trees") || key.ends_with(".rounds"))
}

fn follows_aggregation(key: &str) -> bool {
    key == "seed" || Stage::all().any(|stage| stage > Stage::Features && key.starts_with(stage.name()))
}

/// One choice on each axis for every point, in the grid's order.
fn pick(sizes: &[usize], sample: Option<usize>, seed: u64) -> Result<Vec<Vec<usize>>> {
    let grid = sizes.iter().fold(1_usize, |points, &size| points.saturating_mul(size));
    let wanted = sample.map_or(grid, |sample| sample.min(grid));
    if wanted > MAX_POINTS {
        let points = if wanted == usize::MAX { "countless".to_owned() } else { wanted.to_string() };
        return Err(Error::new(format!("the sweep has {points} points, and the limit is {MAX_POINTS}"))
            .help("list fewer values, or try some of the points with --sample N"));
    }
    let mut picked = BTreeSet::new();
    let mut random = Random::new(seed, "sweep");
    while picked.len() < wanted {
        let mut rest = picked.len();
        let mut point = Vec::new();
        for &size in sizes {
            point.push(if wanted < grid { random.below(size) } else { rest % size });
            rest /= size;
        }
        picked.insert(point);
    }
    Ok(picked.into_iter().collect())
}
